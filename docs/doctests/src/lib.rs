//! `README.md` and every `docs/*.md`, as doctests.
//!
//! `cargo test --package chancery-doctests --doc workers` runs the examples of one page.

#[cfg(doctest)]
include!(concat!(env!("OUT_DIR"), "/pages.rs"));
