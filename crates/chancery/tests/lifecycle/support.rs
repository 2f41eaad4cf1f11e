//! A journal of what happened, and the workers that most tests need.

use std::sync::Mutex;

use chancery::{Cause, Fault, Reason, State, TaskNode};
use chancery_sim::{Sim, in_critical_section};
use embassy_time::{Duration, Instant, Timer};

pub const NOTHING: [&str; 0] = [];

static JOURNAL: Mutex<Vec<String>> = Mutex::new(Vec::new());

/// Whatever notes something is the user's code, so every test also checks that such code never
/// runs in a critical section.
pub fn note(entry: impl Into<String>) {
    let entry: String = entry.into();
    assert!(!in_critical_section(), "`{entry}` in a critical section");
    JOURNAL.lock().unwrap().push(entry);
}

/// What has been noted since the last call.
pub fn journal() -> Vec<String> {
    std::mem::take(&mut JOURNAL.lock().unwrap())
}

/// The journal, where the order is not promised.
pub fn sorted_journal() -> Vec<String> {
    let mut entries: Vec<String> = journal();
    entries.sort();
    entries
}

pub const fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

pub fn now_ms() -> u64 {
    Instant::now().as_millis()
}

pub fn fault(node: &'static TaskNode, cause: Cause) -> Result<(), Fault> {
    Err(Fault { node, cause })
}

pub fn condition(node: &TaskNode) -> (State, Option<Reason>) {
    (node.status().state, node.status().reason)
}

/// No timer is set, and an hour brings no poll.
pub async fn assert_idle(sim: Sim) {
    sim.settle().await;
    assert_eq!(sim.next_deadline(), None, "a timer is set");
    let before: u64 = sim.polls();
    sim.advance(Duration::from_secs(3600)).await;
    assert_eq!(sim.polls(), before, "something was polled");
}

/// Notes `+name` when it is made and `-name` when it is dropped.
pub struct Run(&'static TaskNode);

impl Run {
    pub fn of(node: &'static TaskNode) -> Self {
        note(format!("+{}", node.name));
        Self(node)
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        note(format!("-{}", self.0.name));
    }
}

/// A resource that notes its own drop.
#[derive(Debug)]
pub struct Tracked(pub u32);

impl Drop for Tracked {
    fn drop(&mut self) {
        note(format!("drop {}", self.0));
    }
}

pub async fn serve(node: &'static TaskNode) {
    let _run = Run::of(node);
    node.wait_shutdown().await;
}

pub async fn slow_to_stop(node: &'static TaskNode, millis: u64) {
    let _run = Run::of(node);
    node.wait_shutdown().await;
    Timer::after_millis(millis).await;
}

/// Needs `reports_ready`.
pub async fn slow_to_start(node: &'static TaskNode, millis: u64) {
    let _run = Run::of(node);
    Timer::after_millis(millis).await;
    node.set_ready();
    node.wait_shutdown().await;
}

pub async fn deaf(node: &'static TaskNode) {
    let _run = Run::of(node);
    std::future::pending::<()>().await;
}

pub async fn run_once(node: &'static TaskNode) {
    let _run = Run::of(node);
}

pub async fn fail_after(node: &'static TaskNode, millis: u64) -> Result<(), u8> {
    let _run = Run::of(node);
    match node.until_shutdown(Timer::after_millis(millis)).await {
        Some(()) => Err(7),
        None => Ok(()),
    }
}

pub async fn pausing(node: &'static TaskNode) {
    let _run = Run::of(node);
    loop {
        node.wait_shutdown().await;
        note(format!("pause {}", node.name));
        node.ack_dropped();
        node.wait_resume().await;
        note(format!("resume {}", node.name));
    }
}

/// Serves with one resource of any kind.
pub async fn hold<T>(node: &'static TaskNode, _resource: T) {
    serve(node).await;
}

/// Serves with a shared number, and notes it.
pub async fn consume_number(node: &'static TaskNode, number: u32) {
    note(format!("{} got {number}", node.name));
    node.wait_shutdown().await;
}
