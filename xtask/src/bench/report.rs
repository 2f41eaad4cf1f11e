//! Prints rows as Markdown tables.

use super::lab::{Gap, Reading};
use super::rows::{Figure, Row};
use super::scenario::Contender;
use super::target::Target;

/// A row and what each selected contender measured.
pub struct Line {
    pub row: Row,
    pub readings: Vec<(Contender, Reading)>,
}

impl Line {
    pub fn reading(&self, contender: Contender) -> Reading {
        let found = self.readings.iter().find(|(known, _)| *known == contender);
        found.map_or(Err(Gap::NotMeasured), |(_, reading)| *reading)
    }

    fn verdict(&self, target: Option<Target>) -> String {
        let Some(target) = target else {
            return String::new();
        };
        let Some(bound) = target.bound(|peer| self.reading(peer)) else {
            return format!("not compared: {target}");
        };
        let verdict = match self.reading(Contender::Chancery) {
            Ok(value) if value <= bound => "met",
            Ok(_) => "**missed**",
            Err(_) => "not compared",
        };
        format!(
            "{verdict}: {target} ({})",
            with_unit(self.row.figure, bound)
        )
    }
}

pub fn print(lines: &[Line]) {
    for table in lines.chunk_by(|a, b| a.row.group == b.row.group) {
        let columns: Vec<Contender> = table[0]
            .readings
            .iter()
            .map(|(contender, _)| *contender)
            .filter(|&contender| {
                let measured = |line: &Line| line.reading(contender) != Err(Gap::NotMeasured);
                table.iter().any(measured)
            })
            .collect();
        let names: String = columns
            .iter()
            .map(|column| format!(" {} |", column.name()))
            .collect();
        println!("\n### {:?}\n", table[0].row.group);
        println!("| figure | graph |{names} reach | goal |");
        println!(
            "| --- | --- |{} --- | --- |",
            " ---: |".repeat(columns.len())
        );
        for line in table {
            let row = &line.row;
            let cells: String = columns
                .iter()
                .map(|&column| match line.reading(column) {
                    Ok(value) => format!(" {} |", with_unit(row.figure, value)),
                    Err(gap) => format!(" {gap} |"),
                })
                .collect();
            let (reach, goal) = (line.verdict(row.reach), line.verdict(row.goal));
            println!(
                "| {} | {} |{cells} {reach} | {goal} |",
                row.label,
                row.graph()
            );
        }
    }
    println!("\nA figure with no unit is a count of instructions.");
}

fn with_unit(figure: Figure, value: f64) -> String {
    match figure {
        Figure::Net(_) | Figure::Added(_) => format!("{} B", with_commas(value)),
        Figure::Instructions(_) | Figure::ToLastStart(_) => with_commas(value),
        Figure::TracingPerPoll => format!("{value:.1}"),
        Figure::Millis(_) => format!("{value:.1} ms"),
        Figure::Growth { .. } => format!("{value:.2}x"),
    }
}

/// Rounds down, so that a bound is shown as the highest whole figure that meets it.
fn with_commas(value: f64) -> String {
    let mut text = value.floor().abs().to_string();
    for position in (1..text.len()).rev().skip(2).step_by(3) {
        text.insert(position, ',');
    }
    if value < 0.0 {
        format!("-{text}")
    } else {
        text
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bench::rows;

    #[test]
    fn thousands_are_separated() {
        let shown = [0.0, 999.9, 1000.0, -123_456.0, 1_234_567.0].map(with_commas);
        assert_eq!(shown, ["0", "999", "1,000", "-123,456", "1,234,567"]);
    }

    #[test]
    fn only_a_measured_figure_within_its_bound_meets_a_target() {
        let verdict = |reading: Reading| {
            let line = Line {
                row: rows::all().remove(0),
                readings: vec![(Contender::Chancery, reading)],
            };
            line.verdict(Some(Target::AtMost(100.0)))
        };
        assert_eq!(verdict(Ok(100.0)), "met: at most (100 B)");
        assert_eq!(verdict(Ok(101.0)), "**missed**: at most (100 B)");
        assert_eq!(
            verdict(Err(Gap::RunFailed)),
            "not compared: at most (100 B)"
        );
    }
}
