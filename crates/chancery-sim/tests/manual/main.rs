//! Doctests leave out `#[test]` functions, so the manual's test runs from a copy here.

mod first_test;

#[test]
fn the_copy_matches_the_manual() {
    let manual: &str = include_str!("../../../../docs/testing.md");
    assert!(manual.contains(include_str!("first_test.rs")));
}
