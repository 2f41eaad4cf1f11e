//! Each wave's critical chain, as text.

use anstyle::Style;
use chancery::State;

use super::recording::Recording;
use super::wave::{Direction, Step, Wave};
use crate::table::{Align, Cell, Table};
use crate::text::{ACCENT, ALARM, FAINT, PLAIN, STRONG, count, micros, styled};

/// A pause in a chain has a row if it is over this fraction of the whole.
const NOTABLE_GAP_DIVISOR: u64 = 10;

pub fn render(recording: &Recording, waves: &[Wave]) -> String {
    if waves.is_empty() {
        return "No node starts or stops in this recording.\n".to_owned();
    }
    let parts: Vec<String> = waves.iter().map(|wave| one(recording, wave)).collect();
    parts.join("\n")
}

/// Such as `start of 5 nodes at 1.2 s: 340 ms`.
pub fn headline(wave: &Wave) -> String {
    format!(
        "{} of {} at {}: {}",
        wave.direction.title(),
        count(wave.node_count(), "node"),
        micros(wave.begin_us),
        micros(wave.end_us - wave.begin_us)
    )
}

fn one(recording: &Recording, wave: &Wave) -> String {
    let whole = wave.end_us - wave.begin_us;
    let row = |name: &str, begin_us: u64, length: u64, style: Style| {
        let share = match whole {
            0 => "-".to_owned(),
            _ => format!("{:.0}%", length as f64 * 100.0 / whole as f64),
        };
        let began = format!("+{}", micros(begin_us - wave.begin_us));
        Vec::from([name, &began, &micros(length), &share].map(|text| Cell::new(text, style)))
    };
    let chain = wave.critical_chain(recording);
    let length = |step: &Step| step.end_us - step.begin_us;
    let longest = chain
        .iter()
        .map(|step| length(step))
        .max()
        .filter(|&it| it != 0);
    let mut rows: Vec<Vec<Cell>> = Vec::new();
    let mut reached_us = wave.begin_us;
    for step in chain {
        let gap = step.begin_us.saturating_sub(reached_us);
        if gap > whole / NOTABLE_GAP_DIVISOR {
            let mut cells = row("(gap)", reached_us, gap, FAINT);
            cells.push(Cell::new("no recorded dependency explains it", FAINT));
            rows.push(cells);
        }
        let style = if Some(length(step)) == longest {
            ACCENT
        } else {
            PLAIN
        };
        let mut cells = row(
            &recording.nodes[step.node].name,
            step.begin_us,
            length(step),
            style,
        );
        cells.push(Cell::new(trouble(step), ALARM));
        rows.push(cells);
        reached_us = step.end_us;
    }
    let columns = vec![
        ("CRITICAL CHAIN", Align::Left),
        ("BEGAN", Align::Right),
        ("TOOK", Align::Right),
        ("SHARE", Align::Right),
        ("", Align::Left),
    ];
    let table = Table { columns, rows }.render();
    let indented: String = table.lines().map(|line| format!("  {line}\n")).collect();
    format!("{}\n{indented}", styled(&headline(wave), STRONG))
}

fn trouble(step: &Step) -> String {
    let faults = step
        .faults
        .chunk_by(|a, b| a == b)
        .map(|alike| match alike.len() {
            1 => alike[0].clone(),
            times => format!("{} ({times} times)", alike[0]),
        });
    let ending = match step.outcome {
        None => Some("not done when the recording ends"),
        Some(State::Failed) => Some("failed"),
        Some(State::BackingOff) if step.direction == Direction::Up => Some("still retrying"),
        Some(_) => None,
    };
    Vec::from_iter(faults.chain(ending.map(str::to_owned))).join(", ")
}
