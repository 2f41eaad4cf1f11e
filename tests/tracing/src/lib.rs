//! `docs/tracing.md`, as doctests.

#[cfg(all(doctest, feature = "trace-hooks", feature = "trace-nested"))]
#[doc = include_str!("../../../docs/tracing.md")]
mod manual {}
