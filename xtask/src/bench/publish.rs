//! Rewrites the figures in the manual, between `<!-- bench NAME -->` and `<!-- /bench -->`.

use std::fs;

use anyhow::{Context, Result};

use super::line::Line;
use super::report;
use crate::cargo;

const MANUAL: &str = "docs/performance.md";
const README: &str = "README.md";
const END: &str = "<!-- /bench -->";
const GAPS_SHOWN: usize = 25;

pub fn write(lines: &[Line]) -> Result<()> {
    for (group, table) in report::tables(lines) {
        rewrite(MANUAL, &group.name(), &table)?;
    }
    rewrite(MANUAL, "score", &report::score(lines))?;
    rewrite(MANUAL, "gaps", &report::gaps(lines, GAPS_SHOWN))?;
    rewrite(README, "headlines", &report::headlines(lines))?;
    rewrite(README, "score", &report::score(lines))
}

fn rewrite(file: &str, name: &str, figures: &str) -> Result<()> {
    let path = cargo::root().join(file);
    let page = fs::read_to_string(&path).with_context(|| format!("cannot read {file}"))?;
    let page = replaced(&page, name, figures)
        .with_context(|| format!("{file} has no `<!-- bench {name} -->` with its own `{END}`"))?;
    fs::write(path, page).with_context(|| format!("cannot write {file}"))
}

fn replaced(page: &str, name: &str, figures: &str) -> Option<String> {
    let start = format!("<!-- bench {name} -->");
    let (before, rest) = page.split_once(&start)?;
    let (old, after) = rest.split_once(END)?;
    // With its end missing, the next table's would take the prose between them.
    (!old.contains("<!--")).then(|| format!("{before}{start}\n\n{figures}\n\n{END}{after}"))
}

#[cfg(test)]
mod tests {
    use clap::ValueEnum;

    use super::*;
    use crate::bench::rows::Group;

    #[test]
    fn only_the_named_part_is_replaced() {
        let page = "a <!-- bench x -->1<!-- /bench --> b <!-- bench y -->2<!-- /bench -->";
        let expected =
            "a <!-- bench x -->\n\n9\n\n<!-- /bench --> b <!-- bench y -->2<!-- /bench -->";
        assert_eq!(replaced(page, "x", "9").as_deref(), Some(expected));
    }

    #[test]
    fn a_part_with_no_end_is_refused() {
        let page = "<!-- bench x --> prose <!-- bench y -->2<!-- /bench -->";
        assert_eq!(replaced(page, "x", "9"), None);
    }

    #[test]
    fn the_manual_has_a_place_for_every_table() {
        let page = fs::read_to_string(cargo::root().join(MANUAL)).unwrap();
        for group in Group::value_variants() {
            assert!(replaced(&page, &group.name(), "").is_some(), "{group:?}");
        }
    }
}
