//! Each file in `compile_fail/` makes one mistake in a graph; its `.stderr` is what the user reads.
//!
//! After changing a message, run with `TRYBUILD=overwrite` and review the difference.

#[test]
fn each_mistake_is_reported_where_it_was_made() {
    trybuild::TestCases::new().compile_fail("tests/compile_fail/*.rs");
}
