//! The crash record.
