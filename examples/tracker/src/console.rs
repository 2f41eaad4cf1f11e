//! The running account, in device time.

use std::fmt::Display;

use chancery::{Event, Reason, State};
use embassy_time::Instant;

/// Prints one line.
pub fn show(who: &str, what: impl Display) {
    let seconds: f64 = Instant::now().as_millis() as f64 / 1000.0;
    println!("{seconds:8.1} s  {who:8} {what}");
}

/// The graph's `on_event:` hook.
pub fn show_event(event: Event) {
    let Event { node, state, .. } = event;
    match (event.fault, state, node.status().reason) {
        (Some(cause), ..) => show(node.name, format_args!("FAULT: {cause}")),
        // Most starts take no time, and every stop ends in another event.
        (_, State::Starting, None) | (_, State::Stopping, _) | (_, State::Stopped, None) => {}
        (_, _, Some(Reason::Fault(_) | Reason::Providing(_)) | None) => show(node.name, state),
        (_, _, Some(reason)) => show(node.name, format_args!("{state} ({reason})")),
    }
}
