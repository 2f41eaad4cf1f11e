//! Shared by the test files.

use std::sync::Mutex;

static EVENTS: Mutex<Vec<&'static str>> = Mutex::new(Vec::new());

pub fn record(event: &'static str) {
    EVENTS.lock().unwrap().push(event);
}

pub fn take_events() -> Vec<&'static str> {
    std::mem::take(&mut EVENTS.lock().unwrap())
}
