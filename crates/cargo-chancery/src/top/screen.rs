//! The live view in a terminal.

use std::time::{Duration, Instant};
use std::{io, iter};

use anstyle::Effects;
use anyhow::{Context, Result};
use ratatui::crossterm::event::{self, KeyCode, KeyModifiers};
use ratatui::layout::{Constraint, Layout};
use ratatui::style::{Color, Modifier, Style};
use ratatui::text::{Line, Span, Text};
use ratatui::{DefaultTerminal, Frame};

use super::sample::{Order, Sample};
use super::session::Session;
use crate::table::Cell;
use crate::text::{self, FAINT, STRONG};

/// How soon a signal is noticed.
const SIGNAL_CHECK_PERIOD: Duration = Duration::from_millis(100);

struct View {
    title: String,
    order: Order,
    first_row: usize,
    /// How many rows fitted when it was last drawn.
    page: usize,
    coloured: bool,
}

pub fn run(session: &mut Session<'_>, title: String, interval: Duration) -> Result<()> {
    let view = View {
        title,
        order: Order::Graph,
        first_row: 0,
        page: 1,
        coloured: anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never,
    };
    let terminal = ratatui::try_init().context("cannot use the terminal: try --once");
    let outcome = terminal.and_then(|terminal| watch(terminal, session, view, interval));
    outcome.and(ratatui::try_restore().map_err(Into::into))
}

fn watch(
    mut terminal: DefaultTerminal,
    session: &mut Session<'_>,
    mut view: View,
    interval: Duration,
) -> Result<()> {
    loop {
        let sample = session.sample()?;
        let taken = Instant::now();
        terminal.draw(|frame| view.draw(frame, &sample))?;
        for patience in key_waits(interval, || taken.elapsed()) {
            if session.wait(Duration::ZERO).is_break() {
                return Ok(());
            }
            if !event::poll(patience)? {
                continue;
            }
            if let Some(key) = event::read()?.as_key_press_event() {
                match key.code {
                    KeyCode::Char('q') | KeyCode::Esc => return Ok(()),
                    KeyCode::Char('c') if key.modifiers == KeyModifiers::CONTROL => return Ok(()),
                    code => view.press(code, sample.is_traced()),
                }
            }
            terminal.draw(|frame| view.draw(frame, &sample))?;
        }
    }
}

/// How long to wait for a key each time, until the next sample is due. There is always one turn,
/// or a terminal that takes the whole interval to draw could not be left.
fn key_waits(interval: Duration, elapsed: impl Fn() -> Duration) -> impl Iterator<Item = Duration> {
    let later = iter::from_fn(move || interval.checked_sub(elapsed()));
    iter::once(Duration::ZERO).chain(later.map(|left| left.min(SIGNAL_CHECK_PERIOD)))
}

impl View {
    fn press(&mut self, key: KeyCode, traced: bool) {
        let row = self.first_row;
        self.first_row = match key {
            KeyCode::Down | KeyCode::Char('j') => row.saturating_add(1),
            KeyCode::Up | KeyCode::Char('k') => row.saturating_sub(1),
            KeyCode::PageDown | KeyCode::Char(' ') => row.saturating_add(self.page),
            KeyCode::PageUp => row.saturating_sub(self.page),
            KeyCode::Home => 0,
            KeyCode::End => usize::MAX,
            KeyCode::Char('s') => {
                self.order = match self.order {
                    Order::Graph => Order::Trouble,
                    Order::Trouble if traced => Order::Cpu,
                    Order::Trouble | Order::Cpu => Order::Graph,
                };
                0
            }
            _ => row,
        };
    }

    fn draw(&mut self, frame: &mut Frame<'_>, sample: &Sample<'_>) {
        let heights = [
            Constraint::Length(2),
            Constraint::Length(1),
            Constraint::Fill(1),
            Constraint::Length(1),
        ];
        let [head, titles, body, foot] = Layout::vertical(heights).areas(frame.area());
        let summary = [Cell::new(&self.title, STRONG)]
            .into_iter()
            .chain(sample.summary());
        let spans = summary.flat_map(|cell| [self.span(&cell), Span::raw("   ")]);
        frame.render_widget(Line::from_iter(spans), head);

        let lines = self.lines(sample, body.width.into());
        let Some((header, rows)) = lines.split_first() else {
            return;
        };
        self.page = usize::from(body.height).max(1);
        self.first_row = self.first_row.min(rows.len().saturating_sub(self.page));
        frame.render_widget(header.clone().style(Modifier::REVERSED), titles);
        frame.render_widget(Text::from(rows[self.first_row..].to_vec()), body);
        frame.render_widget(self.span(&self.footer(sample, rows.len())), foot);
    }

    /// The titles and the rows. Text that would be cut off goes below its row, last column first.
    fn lines(&self, sample: &Sample<'_>, width: usize) -> Vec<Line<'static>> {
        let line = |cells: &[Cell]| Line::from_iter(cells.iter().map(|cell| self.span(cell)));
        let mut table = sample.table(self.order);
        let mut notes: Vec<Vec<Line<'_>>> = vec![Vec::new(); table.rows.len() + 1];
        for title in ["last fault", "why"] {
            if table
                .lines()
                .iter()
                .all(|cells| line(cells).width() <= width)
            {
                break;
            }
            table.columns.pop();
            for (row, notes) in table.rows.iter_mut().zip(&mut notes[1..]) {
                if let Some(cell) = row.pop().filter(|cell| !cell.text.is_empty()) {
                    notes.insert(0, line(&[Cell::new(format!("  {title}: "), FAINT), cell]));
                }
            }
        }
        let rows = table.lines().into_iter().zip(notes);
        rows.flat_map(|(cells, notes)| [line(&cells)].into_iter().chain(notes))
            .collect()
    }

    fn footer(&self, sample: &Sample<'_>, rows: usize) -> Cell {
        let order = match self.order {
            Order::Graph => "graph",
            Order::Trouble => "trouble",
            Order::Cpu => "CPU",
        };
        let mut parts = vec!["q quit".to_owned(), format!("s sort: {order}")];
        if rows > self.page {
            let (first, last) = (self.first_row + 1, self.first_row + self.page);
            parts.push(format!("↑↓ {first}-{last} of {rows}"));
        }
        if !sample.halted.is_zero() {
            parts.push(format!(
                "halted {}",
                text::micros(sample.halted.as_micros() as u64)
            ));
        }
        Cell::new(parts.join("   "), FAINT)
    }

    fn span(&self, cell: &Cell) -> Span<'static> {
        let mut style = Style::new();
        if let Some(anstyle::Color::Ansi(colour)) = cell.style.get_fg_color()
            && self.coloured
        {
            style = style.fg(Color::Indexed(anstyle::Ansi256Color::from(colour).index()));
        }
        for (effect, modifier) in [
            (Effects::BOLD, Modifier::BOLD),
            (Effects::DIMMED, Modifier::DIM),
        ] {
            if cell.style.get_effects().contains(effect) {
                style = style.add_modifier(modifier);
            }
        }
        Span::styled(cell.text.clone(), style)
    }
}

#[cfg(test)]
mod tests {
    use ratatui::Terminal;
    use ratatui::backend::TestBackend;

    use super::*;
    use crate::top::watched::NodeSample;

    chancery::supervisor_graph! { node IDLE = Terminate; }

    #[test]
    fn keys_are_read_even_if_drawing_outlasts_the_interval() {
        let waits = key_waits(Duration::from_millis(10), || Duration::from_millis(25));
        assert_eq!(Vec::from_iter(waits), [Duration::ZERO]);
    }

    #[test]
    fn a_small_terminal_scrolls_to_the_last_node_and_hides_no_reason() {
        let node = |(name, share)| NodeSample {
            name,
            status: IDLE.status(),
            cpu_percent: Some(f64::from(share)),
            longest_poll_us: Some(1_500),
        };
        let nodes = ["net", "mqtt", "log", "led"].into_iter().zip(1..).map(node);
        let sample = Sample {
            graphs: vec![("app", nodes.collect())],
            halted: Duration::from_micros(250),
        };
        let mut view = View {
            title: "app.elf".to_owned(),
            order: Order::Trouble,
            first_row: 0,
            page: 1,
            coloured: true,
        };
        view.press(KeyCode::Char('s'), true);
        view.press(KeyCode::End, true);
        let mut terminal = Terminal::new(TestBackend::new(48, 8)).unwrap();
        terminal.draw(|frame| view.draw(frame, &sample)).unwrap();
        expect_test::expect![[r#"
            "app.elf   4 stopped                             "
            "                                                "
            "NODE  STATE     CPU  MAX POLL  RESTARTS         "
            "mqtt  stopped  2.0%    1.5 ms         0         "
            "  why: torn down                                "
            "net   stopped  1.0%    1.5 ms         0         "
            "  why: torn down                                "
            "q quit   s sort: CPU   ↑↓ 5-8 of 8   halted 250 "
        "#]]
        .assert_eq(&terminal.backend().to_string());
    }
}
