//! The interface that embassy-supervisor's users rely on, reached under that name.
#![deny(warnings)]

mod firmware;
mod lifecycle;
mod signatures;
mod syntax;
