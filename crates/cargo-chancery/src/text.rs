//! Names and quantities, as people read them.

use anstyle::{AnsiColor, Style};

pub const PLAIN: Style = Style::new();
pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();
pub const ACCENT: Style = AnsiColor::Cyan.on_default();
pub const ALARM: Style = AnsiColor::Red.on_default();

/// Spells out control characters, which would drive a terminal or break a diagram.
pub fn printable(text: &str) -> String {
    let mut shown = String::new();
    for character in text.chars() {
        // XML has no place for the last two.
        if character.is_control() || matches!(character, '\u{fffe}' | '\u{ffff}') {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}

pub fn styled(text: &str, style: Style) -> String {
    format!("{style}{}{style:#}", printable(text))
}

/// A measured time, to at least three digits.
pub fn micros(micros: u64) -> String {
    let (value, unit) = match micros {
        ..1_000 => return format!("{micros} µs"),
        1_000..1_000_000 => (micros as f64 / 1e3, "ms"),
        _ => (micros as f64 / 1e6, "s"),
    };
    let digits = format!(
        "{value:.*}",
        usize::from(value < 100.0) + usize::from(value < 10.0)
    );
    match digits.contains('.') {
        true => format!(
            "{} {unit}",
            digits.trim_end_matches('0').trim_end_matches('.')
        ),
        false => format!("{digits} {unit}"),
    }
}

/// A declared time, as the graph language writes it.
pub fn literal(millis: u32) -> String {
    match millis {
        0 => "0ms".to_owned(),
        _ if millis.is_multiple_of(60_000) => format!("{}min", millis / 60_000),
        _ if millis.is_multiple_of(1_000) => format!("{}s", millis / 1_000),
        _ => format!("{millis}ms"),
    }
}

/// `1 node`, `2 nodes`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_keep_three_digits_and_their_zeroes() {
        let shown = [
            0,
            999,
            1_000,
            1_234,
            20_000,
            100_000,
            12_340_000,
            3_600_000_000,
        ]
        .map(micros);
        let expected = [
            "0 µs", "999 µs", "1 ms", "1.23 ms", "20 ms", "100 ms", "12.3 s", "3600 s",
        ];
        assert_eq!(shown, expected);
    }
}
