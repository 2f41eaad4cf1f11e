//! Prints an execution's steps, to explain a failure.

use std::backtrace::Backtrace;
use std::cell::Cell;

thread_local! {
    static ENABLED: Cell<bool> = const { Cell::new(false) };
}

pub(crate) fn enable(enabled: bool) {
    ENABLED.set(enabled);
}

/// Prints the core, what it did, and the innermost lines of the runtime, executor or scenario.
pub(crate) fn note(core: usize, action: std::fmt::Arguments<'_>) {
    if !ENABLED.get() {
        return;
    }
    let backtrace = Backtrace::force_capture().to_string();
    let places: Vec<&str> = (backtrace.lines())
        .filter_map(|line| {
            let mut roots = [
                "/chancery/src/",
                "/scenarios/",
                "/interleavings/executor/src/",
            ]
            .iter();
            let (_, place) = roots.find_map(|root| line.split_once(root))?;
            Some(place.rsplit_once(':')?.0)
        })
        .filter(|place| !place.starts_with("cell.rs"))
        .take(3)
        .collect();
    eprintln!("core {core}: {action} at {}", places.join(" < "));
}
