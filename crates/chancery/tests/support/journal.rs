//! What workers did, and when. Each look at the journal empties it.
//!
//! A sign before a node's name says that its worker began (`+`), ended (`-`), paused (`|`),
//! resumed (`>`), or was dropped although it would have returned (`!`).

use std::fmt::Display;
use std::sync::Mutex;

use chancery::TaskNode;
use chancery_sim::in_critical_section;

use super::now_ms;

pub const NOTHING: [&str; 0] = [];

static JOURNAL: Mutex<Vec<(u64, String)>> = Mutex::new(Vec::new());

/// Whatever notes something is the user's code, so every test also checks that such code never
/// runs in a critical section.
pub fn note(entry: impl Display) {
    assert!(!in_critical_section(), "`{entry}` in a critical section");
    let timed: (u64, String) = (now_ms(), entry.to_string());
    JOURNAL.lock().unwrap().push(timed);
}

pub fn mark(sign: char, node: &TaskNode) {
    note(format_args!("{sign}{}", node.name));
}

fn take() -> impl Iterator<Item = (u64, String)> {
    std::mem::take(&mut *JOURNAL.lock().unwrap()).into_iter()
}

pub fn forget() {
    JOURNAL.lock().unwrap().clear();
}

pub fn journal() -> Vec<String> {
    take().map(|(_, entry)| entry).collect()
}

pub fn journal_line() -> String {
    journal().join(" ")
}

/// The journal, where the order is not promised.
pub fn sorted_journal() -> Vec<String> {
    let mut entries: Vec<String> = journal();
    entries.sort();
    entries
}

/// Each entry after its time in milliseconds.
pub fn timed_journal() -> Vec<String> {
    take().map(|(at, entry)| format!("{at} {entry}")).collect()
}

/// Asserts that the timed journal is exactly this.
#[track_caller]
pub fn expect(lines: &[&str]) {
    assert_eq!(timed_journal(), lines);
}

#[track_caller]
pub fn assert_in_order(line: &str, expected: &str) {
    let mut entries = line.split(' ');
    let in_order: bool = expected
        .split(' ')
        .all(|wanted| entries.any(|entry| entry == wanted));
    assert!(in_order, "expected `{expected}` within `{line}`");
}
