//! No example in the manual escapes the compiler.

use std::fs;
use std::path::{Path, PathBuf};

const INCLUDED: &str = include_str!(concat!(env!("OUT_DIR"), "/pages.rs"));

/// The page on tracing needs the trace hooks, so another crate includes it.
const TRACING_TESTS: &str = include_str!("../../../tests/tracing/src/lib.rs");

/// Looks in folders too, which the build script does not.
fn pages_under(folder: &Path) -> Vec<PathBuf> {
    let mut pages: Vec<PathBuf> = Vec::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path: PathBuf = entry.unwrap().path();
        if path.is_dir() {
            pages.extend(pages_under(&path));
        } else if path.extension().is_some_and(|it| it == "md") {
            pages.push(path);
        }
    }
    pages
}

fn pages() -> Vec<PathBuf> {
    let docs: &Path = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let mut pages: Vec<PathBuf> = pages_under(docs);
    assert!(!pages.is_empty());
    pages.extend(Some(docs.with_file_name("README.md")).filter(|readme| readme.exists()));
    pages
}

#[test]
fn every_page_is_included() {
    for page in pages() {
        let included: bool = INCLUDED.contains(&format!("{page:?}"))
            || page.ends_with("tracing.md") && TRACING_TESTS.contains("docs/tracing.md\")]");
        assert!(included, "{page:?} is not tested; put it directly in docs/");
    }
}

#[test]
fn no_example_is_ignored() {
    for page in pages() {
        let text: String = fs::read_to_string(&page).unwrap();
        let ignored = |line: &str| line.trim_start().starts_with("```") && line.contains("ignore");
        assert!(!text.lines().any(ignored), "{page:?} ignores an example");
    }
}
