//! The graph in the languages of Mermaid and Graphviz.

use super::facts;
use crate::firmware::Graph;
use crate::text::printable;

pub fn mermaid(graphs: &[Graph]) -> String {
    let mut text = String::from("flowchart TB\n");
    for (index, named) in graphs.iter().enumerate() {
        let graph = &named.description;
        text += &format!("  subgraph g{index}[\"{}\"]\n", mermaid_text(&named.name));
        for unit in graph.units() {
            let lines = facts::label(graph, unit);
            let lines: Vec<String> = lines.iter().map(|line| mermaid_text(line)).collect();
            let label = format!("\"<b>{}</b><br>{}\"", lines[0], lines[1..].join("<br>"));
            text += &match unit.pool {
                Some(_) => format!("    g{index}n{}[[{label}]]\n", unit.id),
                None => format!("    g{index}n{}[{label}]\n", unit.id),
            };
        }
        for edge in facts::edges(graph) {
            let arrow = if edge.order_only { "-.->" } else { "-->" };
            text += &format!("    g{index}n{} {arrow} g{index}n{}\n", edge.from, edge.to);
        }
        text += "  end\n";
    }
    text
}

/// Mermaid reads a label as HTML and as Markdown, so punctuation is written as entities.
fn mermaid_text(text: &str) -> String {
    let text = printable(text);
    let is_word = |character: char| character.is_alphanumeric();
    let escape = |(at, character): (usize, char)| {
        let (before, after) = (&text[..at], &text[at + character.len_utf8()..]);
        let is_plain = match character {
            ' ' | '-' | ',' | '.' | '(' | ')' => true,
            '_' => before.ends_with(is_word) && after.starts_with(is_word),
            ':' => before.ends_with(':') || after.starts_with(':'),
            _ => !character.is_ascii_punctuation(),
        };
        match is_plain {
            true => character.to_string(),
            false => format!("#{};", u32::from(character)),
        }
    };
    text.char_indices().map(escape).collect()
}

pub fn dot(graphs: &[Graph]) -> String {
    let mut text = String::from("digraph {\n  node [shape=box, fontname=monospace];\n");
    for (index, named) in graphs.iter().enumerate() {
        let graph = &named.description;
        text += &format!("  subgraph cluster_{index} {{\n");
        text += &format!("    label=\"{}\";\n", dot_text(&named.name));
        for unit in graph.units() {
            let lines = facts::label(graph, unit);
            let label: String = lines.iter().map(|line| dot_text(line) + r"\l").collect();
            let shape = unit.pool.map_or("", |_| ", shape=box3d");
            text += &format!("    g{index}n{} [label=\"{label}\"{shape}];\n", unit.id);
        }
        for edge in facts::edges(graph) {
            let style = if edge.order_only {
                " [style=dashed]"
            } else {
                ""
            };
            text += &format!(
                "    g{index}n{} -> g{index}n{}{style};\n",
                edge.from, edge.to
            );
        }
        text += "  }\n";
    }
    text + "}\n"
}

/// Graphviz expands entities even in a quoted string.
fn dot_text(text: &str) -> String {
    let text = printable(text).replace('&', "&amp;");
    text.replace('\\', r"\\").replace('"', "\\\"")
}

#[cfg(test)]
mod tests {
    use super::*;

    const AWKWARD: &str = "a\"]<b>&lt;\\N`\n";

    #[test]
    fn a_name_cannot_leave_its_label() {
        assert_eq!(
            mermaid_text(AWKWARD),
            "a#34;#93;#60;b#62;#38;lt#59;#92;N#96;#92;n"
        );
        assert_eq!(dot_text(AWKWARD), r#"a\"]<b>&amp;lt;\\N`\\n"#);
    }
}
