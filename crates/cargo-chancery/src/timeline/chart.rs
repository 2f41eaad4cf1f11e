//! The recording as an SVG chart: a row for each node, with the critical chains outlined.

use anyhow::{Result, ensure};
use chancery::State;

use super::chains::headline;
use super::recording::{Recording, Stretch};
use super::wave::Wave;
use crate::svg::{Canvas, INK, MARGIN, Rectangle, text_width};
use crate::text::micros;

const PLOT_WIDTH: f64 = 760.0;
const ROW_HEIGHT: f64 = 18.0;
const BAR_HEIGHT: f64 = 12.0;
/// So that what took no time can still be seen.
const MIN_BAR_WIDTH: f64 = 2.0;
const MAX_PANELS: usize = 500;
const FAULT_LOOK: &str = r##"rx="6" fill="#b3001b" stroke="white""##;
const COLOURS: [(State, &str); 9] = [
    (State::Waiting, "#f3d77a"),
    (State::Starting, "#f0a13c"),
    (State::Running, "#b5dfbf"),
    (State::Stopping, "#7aa5dc"),
    (State::Paused, "#d6c8ea"),
    (State::Finished, "#dde2e8"),
    (State::BackingOff, "#f4b3b0"),
    (State::Failed, "#d9534f"),
    (State::Stuck, "#8c3b6e"),
];

/// A period with a time axis of its own. On one axis, a boot would vanish in the hours after it.
struct Panel<'a> {
    waves: Vec<&'a Wave>,
    begin_us: u64,
    end_us: u64,
}

struct Plot<'a> {
    panel: &'a Panel<'a>,
    left: f64,
    top: f64,
    /// The nodes that have a row, from the top.
    rows: Vec<usize>,
}

pub fn render(recording: &Recording, waves: &[Wave]) -> Result<String> {
    let panels = panels(recording, waves);
    ensure!(
        panels.len() <= MAX_PANELS,
        "{} starts and stops are more than the {MAX_PANELS} that a chart can have: use `--format perfetto`",
        panels.len()
    );
    let stretches = recording.stretches();
    let widest = recording.nodes.iter().map(|node| text_width(&node.name));
    let left = MARGIN + widest.fold(0.0, f64::max) + 12.0;
    let mut canvas = Canvas::default();
    for panel in &panels {
        let mut baseline = canvas.next_top() + 12.0;
        for wave in &panel.waves {
            canvas.heading((MARGIN, baseline), &headline(wave));
            baseline += ROW_HEIGHT;
        }
        let plot = Plot {
            panel,
            left,
            top: baseline + 8.0,
            rows: rows(recording, panel),
        };
        plot.draw_axis(&mut canvas);
        plot.draw_rows(&mut canvas, recording, &stretches);
    }
    let seen = |state: State| stretches.iter().any(|stretch| stretch.state == state);
    let states = (COLOURS.iter().filter(|(state, _)| seen(*state)))
        .map(|(state, colour)| (format!(r#"fill="{colour}""#), state.as_str()));
    let faulted = recording.events.iter().any(|event| event.fault.is_some());
    let fault = faulted.then(|| (FAULT_LOOK.to_owned(), "fault"));
    canvas.legend(
        states
            .chain(fault)
            .chain([(chain_look(), "critical chain")]),
    );
    Ok(canvas.finish())
}

fn chain_look() -> String {
    format!(r#"fill="none" stroke="{INK}" stroke-width="1.5""#)
}

/// Waves that overlap share one.
fn panels<'a>(recording: &Recording, waves: &'a [Wave]) -> Vec<Panel<'a>> {
    let mut panels: Vec<Panel<'_>> = Vec::new();
    for wave in waves {
        match panels.last_mut() {
            Some(panel) if wave.begin_us < panel.end_us => {
                panel.end_us = panel.end_us.max(wave.end_us);
                panel.waves.push(wave);
            }
            _ => panels.push(Panel {
                waves: vec![wave],
                begin_us: wave.begin_us,
                end_us: wave.end_us,
            }),
        }
    }
    if panels.is_empty() {
        panels.push(Panel {
            waves: Vec::new(),
            begin_us: recording.events[0].at_us,
            end_us: recording.end_us(),
        });
    }
    panels
}

/// The nodes that something happens to, in the order in which it first does.
fn rows(recording: &Recording, panel: &Panel<'_>) -> Vec<usize> {
    let mut rows: Vec<usize> = Vec::new();
    let first = recording
        .events
        .partition_point(|event| event.at_us < panel.begin_us);
    for event in recording.events[first..]
        .iter()
        .take_while(|it| it.at_us <= panel.end_us)
    {
        let moves = panel.waves.iter().any(|wave| wave.moves(event.node));
        if (moves || panel.waves.is_empty()) && !rows.contains(&event.node) {
            rows.push(event.node);
        }
    }
    rows
}

impl Plot<'_> {
    /// A little more than the panel, to show how it ends.
    fn span_us(&self) -> f64 {
        (self.panel.end_us - self.panel.begin_us).max(1) as f64 * 1.04
    }

    fn x(&self, at_us: u64) -> f64 {
        let part = at_us.saturating_sub(self.panel.begin_us) as f64 / self.span_us();
        self.left + PLOT_WIDTH * part.min(1.0)
    }

    fn bar(&self, node: usize, begin_us: u64, end_us: u64) -> Option<Rectangle> {
        let row = self.rows.iter().position(|&other| other == node)?;
        Some(Rectangle {
            x: self.x(begin_us),
            y: self.top + row as f64 * ROW_HEIGHT + (ROW_HEIGHT - BAR_HEIGHT) / 2.0,
            width: (self.x(end_us) - self.x(begin_us)).max(MIN_BAR_WIDTH),
            height: BAR_HEIGHT,
        })
    }

    fn draw_axis(&self, canvas: &mut Canvas) {
        let span = self.span_us();
        let round = (0..19).flat_map(|power| [1, 2, 5].map(|digit| digit * 10u64.pow(power)));
        let step = round.reduce(|fit, next| if span / fit as f64 <= 8.0 { fit } else { next });
        let height = self.rows.len() as f64 * ROW_HEIGHT + 4.0;
        let offsets = (0..=8).filter_map(|index| step?.checked_mul(index));
        for offset in offsets.take_while(|&offset| offset as f64 <= span) {
            let (x, label) = (
                self.left + PLOT_WIDTH * offset as f64 / span,
                format!("+{}", micros(offset)),
            );
            canvas.note((x - text_width(&label) / 2.0, self.top - 8.0), &label);
            canvas.path(
                &format!("M{x:.1} {:.1}v{height}", self.top - 4.0),
                r##"stroke="#e4e7eb""##,
            );
        }
    }

    fn draw_rows(&self, canvas: &mut Canvas, recording: &Recording, stretches: &[Stretch]) {
        let Panel {
            begin_us,
            end_us,
            waves,
        } = self.panel;
        for (row, &node) in (1..).zip(&self.rows) {
            let baseline = self.top + f64::from(row) * ROW_HEIGHT - 5.0;
            canvas.text((MARGIN, baseline), &recording.nodes[node].name, "");
        }
        let mut shown: Vec<&Stretch> = (stretches.iter())
            .filter(|it| {
                self.x(it.begin_us) < self.left + PLOT_WIDTH
                    && (it.end_us > *begin_us || it.begin_us == *begin_us)
            })
            .collect();
        // The short ones go on top.
        shown.sort_by_key(|it| std::cmp::Reverse(it.end_us - it.begin_us));
        for stretch in shown {
            let end_us = if stretch.is_last {
                u64::MAX
            } else {
                stretch.end_us
            };
            let colour = COLOURS.iter().find(|(state, _)| *state == stretch.state);
            if let Some(((state, colour), bar)) =
                colour.zip(self.bar(stretch.node, stretch.begin_us, end_us))
            {
                let tooltip = format!("{state} for {}", micros(stretch.end_us - stretch.begin_us));
                canvas.rectangle(bar, &format!(r#"fill="{colour}""#), &tooltip);
            }
        }
        for step in waves.iter().flat_map(|wave| wave.critical_chain(recording)) {
            if let Some(bar) = self.bar(step.node, step.begin_us, step.end_us) {
                canvas.rectangle(bar, &chain_look(), "");
            }
        }
        for event in recording
            .events
            .iter()
            .filter(|it| (begin_us..=end_us).contains(&&it.at_us))
        {
            if let Some(fault) = &event.fault
                && let Some(bar) = self.bar(event.node, event.at_us, event.at_us)
            {
                let (x, width) = (bar.x - BAR_HEIGHT / 2.0, BAR_HEIGHT);
                canvas.rectangle(Rectangle { x, width, ..bar }, FAULT_LOOK, fault);
            }
        }
    }
}
