//! Columns of text for a terminal.

use anstyle::Style;
use unicode_width::UnicodeWidthStr;

use crate::text::{self, PLAIN, STRONG};

#[derive(Clone)]
pub struct Cell {
    /// Already printable.
    pub text: String,
    pub style: Style,
}

impl Cell {
    pub fn new(text: impl ToString, style: Style) -> Self {
        let text = text::printable(&text.to_string());
        Self { text, style }
    }

    pub fn plain(text: impl ToString) -> Self {
        Self::new(text, PLAIN)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Align {
    Left,
    Right,
}

pub struct Table {
    pub columns: Vec<(&'static str, Align)>,
    pub rows: Vec<Vec<Cell>>,
}

impl Table {
    fn widths(&self) -> Vec<usize> {
        let width = |(index, (title, _)): (usize, &(&str, Align))| {
            let cells = self.rows.iter().filter_map(|row| row.get(index));
            cells.fold(title.len(), |widest, cell| widest.max(cell.text.width()))
        };
        self.columns.iter().enumerate().map(width).collect()
    }

    /// The titles, then each row. Every cell that is not empty comes after its padding.
    pub fn lines(&self) -> Vec<Vec<Cell>> {
        let widths = self.widths();
        let titles = self.columns.iter().map(|(it, _)| Cell::new(it, STRONG));
        let titles: Vec<Cell> = titles.collect();
        let line = |row: &Vec<Cell>| {
            let (mut line, mut spaces) = (Vec::new(), 0);
            for ((cell, width), (_, align)) in row.iter().zip(&widths).zip(&self.columns) {
                let spare = width - cell.text.width();
                let before = if *align == Align::Right { spare } else { 0 };
                spaces += before;
                if !cell.text.is_empty() {
                    line.extend([Cell::plain(" ".repeat(spaces)), cell.clone()]);
                    spaces = 0;
                }
                spaces += spare - before + 2;
            }
            line
        };
        [&titles].into_iter().chain(&self.rows).map(line).collect()
    }

    pub fn render(&self) -> String {
        let mut text = String::new();
        for line in self.lines() {
            text.extend(line.iter().map(|cell| text::styled(&cell.text, cell.style)));
            text.push('\n');
        }
        text
    }
}
