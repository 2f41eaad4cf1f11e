//! A picture that needs no other file.

use unicode_width::UnicodeWidthStr;

use crate::text::printable;

/// Of the 12-pixel type. Monospaced fonts agree on this, so text can be measured without one.
const CHARACTER_WIDTH: f64 = 7.25;
pub const MARGIN: f64 = 16.0;

pub const INK: &str = "#1f2933";
pub const FAINT_INK: &str = "#616e7c";

#[derive(Clone, Copy)]
pub struct Rectangle {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

/// Grows to hold what is drawn on it.
#[derive(Default)]
pub struct Canvas {
    elements: Vec<String>,
    right: f64,
    bottom: f64,
}

pub fn text_width(text: &str) -> f64 {
    printable(text).width() as f64 * CHARACTER_WIDTH
}

fn escaped(text: &str) -> String {
    html_escape::encode_text(&printable(text)).into_owned()
}

impl Canvas {
    /// Where the next part of the picture may begin.
    pub fn next_top(&self) -> f64 {
        self.bottom + MARGIN
    }

    pub fn include(&mut self, x: f64, y: f64) {
        (self.right, self.bottom) = (self.right.max(x), self.bottom.max(y));
    }

    /// `y` is the baseline. Here and below, `look` is attributes, never a user's text.
    pub fn text(&mut self, (x, y): (f64, f64), text: &str, look: &str) {
        self.include(x + text_width(text), y + 4.0);
        let text = escaped(text);
        let element = format!(r#"<text x="{x:.1}" y="{y:.1}" {look}>{text}</text>"#);
        self.elements.push(element);
    }

    pub fn heading(&mut self, at: (f64, f64), text: &str) {
        self.text(at, text, r#"font-weight="bold""#);
    }

    pub fn note(&mut self, at: (f64, f64), text: &str) {
        self.text(at, text, &format!(r#"fill="{FAINT_INK}""#));
    }

    pub fn rectangle(&mut self, area: Rectangle, look: &str, tooltip: &str) {
        let Rectangle {
            x,
            y,
            width,
            height,
        } = area;
        self.include(x + width, y + height);
        let place = format!(r#"x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{height:.1}""#);
        self.elements.push(match tooltip {
            "" => format!("<rect {place} {look}/>"),
            _ => format!(
                "<rect {place} {look}><title>{}</title></rect>",
                escaped(tooltip)
            ),
        });
    }

    /// The caller sees to it that the canvas includes the path.
    pub fn path(&mut self, commands: &str, look: &str) {
        let element = format!(r#"<path d="{commands}" {look}/>"#);
        self.elements.push(element);
    }

    /// One row of samples, each with its meaning.
    pub fn legend<'a>(&mut self, entries: impl IntoIterator<Item = (String, &'a str)>) {
        let (mut x, y) = (MARGIN, self.next_top());
        for (look, meaning) in entries {
            let (width, height) = (12.0, 12.0);
            self.rectangle(
                Rectangle {
                    x,
                    y,
                    width,
                    height,
                },
                &look,
                "",
            );
            self.note((x + 18.0, y + 10.0), meaning);
            x += text_width(meaning) + 34.0;
        }
    }

    pub fn finish(self) -> String {
        let (width, height) = ((self.right + MARGIN).ceil(), (self.bottom + MARGIN).ceil());
        let elements = self.elements.join("\n");
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="Menlo, 'DejaVu Sans Mono', Consolas, monospace" font-size="12" fill="{INK}">
<rect width="100%" height="100%" fill="white"/>
{elements}
</svg>
"#
        )
    }
}
