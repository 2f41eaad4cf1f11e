//! Writes rows as Markdown.

use super::contender::Contender;
use super::lab::Gap;
use super::line::{Comparison, Line};
use super::rows::Group;

const SUPERVISORS: [Contender; 3] = [Contender::Chancery, Contender::Peer0_3, Contender::Peer0_12];

/// Every table, and last the gaps.
pub fn print(lines: &[Line]) {
    for (group, table) in tables(lines) {
        println!("\n### {group:?}\n\n{table}");
    }
    println!("\nA figure with no unit is a count of instructions.");
    if lines.iter().any(|line| line.comparison().is_some()) {
        println!(
            "\n### Gaps\n\n{}\n\n{}",
            score(lines),
            gaps(lines, usize::MAX)
        );
    }
}

pub fn tables(lines: &[Line]) -> impl Iterator<Item = (Group, String)> {
    lines
        .chunk_by(|a, b| a.row.group == b.row.group)
        .map(|lines| {
            let first = &lines[0].row;
            let table = if first.column.is_some() {
                grid(lines)
            } else {
                list(lines)
            };
            (first.group, table)
        })
}

/// How many of the compared rows meet the goal, and how many lose.
pub fn score(lines: &[Line]) -> String {
    let all: Vec<Comparison> = lines.iter().filter_map(Line::comparison).collect();
    let met = all.iter().filter(|row| row.meets_goal()).count();
    let lost = all.iter().filter(|row| row.loses()).count();
    format!(
        "Of {} costs that a peer also has, Chancery's is at most half the better peer's in {met}, \
         no higher than it in {} more, and **higher in {lost}**.",
        all.len(),
        all.len() - met - lost
    )
}

/// The `most` rows that are furthest from the goal, worst first.
pub fn gaps(lines: &[Line], most: usize) -> String {
    let mut gaps: Vec<(&Line, Comparison)> = lines
        .iter()
        .filter_map(|line| Some((line, line.comparison()?)))
        .filter(|(_, comparison)| !comparison.meets_goal())
        .collect();
    gaps.sort_by(|(_, a), (_, b)| b.ratio().total_cmp(&a.ratio()));
    let mut table = Table::new(
        &["rank", "figure", "graph", "scenario"],
        &["of the better peer", "over the goal by"],
    );
    for (rank, (Line { row, .. }, comparison)) in (1..).zip(gaps.into_iter().take(most)) {
        table.rows.push(vec![
            format!("{rank}"),
            row.name(),
            row.graph(),
            format!("`{}`", row.scenario.name),
            standing(comparison),
            row.figure.with_unit(comparison.excess()),
        ]);
    }
    table.render()
}

/// The README's rows.
pub fn headlines(lines: &[Line]) -> String {
    let mut table = Table::new(&[""], &["Chancery", "embassy-supervisor 0.3.5", "0.12.0"]);
    for line in lines {
        if let Some(headline) = line.row.headline {
            let cells = SUPERVISORS.map(|contender| cell(line, contender));
            table
                .rows
                .push([headline.to_owned()].into_iter().chain(cells).collect());
        }
    }
    table.render()
}

/// A line for each figure.
fn list(lines: &[Line]) -> String {
    let mut contenders = measured(lines, &SUPERVISORS);
    contenders.extend(measured(lines, &[Contender::ByHand]));
    let mut numbers: Vec<&str> = contenders
        .iter()
        .map(|contender| contender.title())
        .collect();
    numbers.extend(["of the better peer", "target"]);
    let mut table = Table::new(&["figure", "graph"], &numbers);
    for line in lines {
        let mut cells = vec![line.row.name(), line.row.graph()];
        cells.extend(contenders.iter().map(|&contender| cell(line, contender)));
        cells.push(line.comparison().map(standing).unwrap_or_default());
        let verdicts: Vec<String> = line
            .row
            .targets
            .iter()
            .map(|&target| line.verdict(target))
            .collect();
        cells.push(verdicts.join("; "));
        table.rows.push(cells);
    }
    table.render()
}

/// A column for each kind of figure, with every contender in one cell.
fn grid(lines: &[Line]) -> String {
    let contenders = measured(lines, &SUPERVISORS);
    let same_line =
        |a: &Line, b: &Line| a.row.label == b.row.label && a.row.graph() == b.row.graph();
    let first = lines.chunk_by(same_line).next().unwrap_or_default();
    let columns: Vec<&str> = first.iter().filter_map(|line| line.row.column).collect();
    let mut table = Table::new(&["with", "graph"], &columns);
    for across in lines.chunk_by(same_line) {
        let mut cells = vec![across[0].row.label.clone(), across[0].row.graph()];
        for line in across {
            let figure = line.row.figure;
            let numbers: Vec<String> = contenders
                .iter()
                .map(|&contender| {
                    line.reading(contender)
                        .map_or_else(|gap| gap.to_string(), |value| figure.number(value))
                })
                .collect();
            let standing = line
                .comparison()
                .map(|both| format!("<br>{}", standing(both)));
            cells.push(numbers.join(" / ") + figure.unit() + &standing.unwrap_or_default());
        }
        table.rows.push(cells);
    }
    if contenders.len() == 1 {
        return table.render();
    }
    let titles: Vec<&str> = contenders
        .iter()
        .map(|contender| contender.title())
        .collect();
    format!("Each cell is {}.\n\n{}", titles.join(" / "), table.render())
}

/// Those of `contenders` that have something to show.
fn measured(lines: &[Line], contenders: &[Contender]) -> Vec<Contender> {
    let shows = |contender: &Contender| {
        lines
            .iter()
            .any(|line| line.reading(*contender) != Err(Gap::NotMeasured))
    };
    contenders.iter().copied().filter(shows).collect()
}

fn cell(line: &Line, contender: Contender) -> String {
    match line.reading(contender) {
        Ok(value) => line.row.figure.with_unit(value),
        Err(gap) => gap.to_string(),
    }
}

fn standing(comparison: Comparison) -> String {
    let ratio = comparison.ratio();
    if comparison.loses() {
        format!("**{ratio:.2}x, loses**")
    } else if comparison.meets_goal() {
        format!("{ratio:.2}x, goal met")
    } else {
        format!("{ratio:.2}x")
    }
}

struct Table {
    /// Each column's title and alignment.
    columns: Vec<(String, &'static str)>,
    rows: Vec<Vec<String>>,
}

impl Table {
    fn new(words: &[&str], numbers: &[&str]) -> Self {
        let words = words.iter().map(|&title| (title.to_owned(), "---"));
        let numbers = numbers.iter().map(|&title| (title.to_owned(), "---:"));
        Self {
            columns: words.chain(numbers).collect(),
            rows: Vec::new(),
        }
    }

    /// Leaves out the columns that are empty.
    fn render(self) -> String {
        let used: Vec<usize> = (0..self.columns.len())
            .filter(|&column| self.rows.iter().any(|row| !row[column].is_empty()))
            .collect();
        let (titles, rules): (Vec<String>, Vec<String>) = self
            .columns
            .into_iter()
            .map(|(title, rule)| (title, rule.to_owned()))
            .unzip();
        let render = |row: Vec<String>| {
            let cells: Vec<&str> = used.iter().map(|&column| &*row[column]).collect();
            format!("| {} |", cells.join(" | "))
        };
        let rows: Vec<String> = [titles, rules]
            .into_iter()
            .chain(self.rows)
            .map(render)
            .collect();
        rows.join("\n")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn against_a_hundred() -> [Line; 4] {
        [80.0, 50.0, 300.0, 100.0].map(|own| Line::example(&[Ok(own), Ok(900.0), Ok(100.0)]))
    }

    #[test]
    fn gaps_are_ranked_worst_first_without_the_rows_that_meet_the_goal() {
        let table = gaps(&against_a_hundred(), usize::MAX);
        let ends: Vec<&str> = table
            .lines()
            .filter_map(|line| Some(line.split_once("`cycle` ")?.1))
            .collect();
        assert_eq!(
            ends,
            [
                "| **3.00x, loses** | 250 B |",
                "| 1.00x | 50 B |",
                "| 0.80x | 30 B |"
            ]
        );
    }

    #[test]
    fn the_score_counts_each_row_once() {
        let score = score(&against_a_hundred());
        assert!(
            score.ends_with("peer's in 1, no higher than it in 2 more, and **higher in 1**."),
            "{score}"
        );
    }
}
