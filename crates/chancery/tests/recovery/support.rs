//! A journal of what workers did and when, and the workers that most tests share.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fmt::Display;

pub use chancery::{Cause, Fault, Reason, State, Supervisor, TaskNode, supervisor_graph};
pub use chancery_sim::Sim;
pub use embassy_time::{Duration, Instant, Timer};

use chancery::{Graph, ResourceSlot};

pub type Node = &'static TaskNode;

/// The error code of the workers here.
pub const BROKEN: u8 = 7;

thread_local! {
    static JOURNAL: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
    static BEGINNINGS: RefCell<HashMap<&'static str, Vec<u64>>> = RefCell::default();
}

pub fn now() -> u64 {
    Instant::now().as_millis()
}

/// Adds a line to the journal, after the time in milliseconds.
pub fn note(line: impl Display) {
    let line: String = format!("{} {line}", now());
    JOURNAL.with_borrow_mut(|journal| journal.push(line));
}

/// What was noted since the last look.
pub fn journal() -> Vec<String> {
    JOURNAL.take()
}

/// Asserts that exactly this was noted since the last look.
#[track_caller]
pub fn expect(lines: &[&str]) {
    assert_eq!(journal(), lines);
}

pub fn forget() {
    JOURNAL.take();
}

/// When each run of `node` began, in milliseconds.
pub fn beginnings(node: Node) -> Vec<u64> {
    BEGINNINGS.with_borrow(|all| all.get(node.name).cloned().unwrap_or_default())
}

#[track_caller]
pub fn expect_status(node: Node, text: &str) {
    assert_eq!(node.status().to_string(), text, "of {}", node.name);
}

/// Lets time pass until `millis` after boot, and settles.
pub async fn until(sim: Sim, millis: u64) {
    sim.advance(Instant::from_millis(millis) - Instant::now())
        .await;
}

/// Asserts that nothing is polled for an hour.
pub async fn expect_idle(sim: Sim) {
    sim.settle().await;
    let before: u64 = sim.polls();
    sim.advance(Duration::from_secs(3600)).await;
    assert_eq!(sim.polls(), before, "an idle graph was polled");
}

/// Starts a graph with no driver loop, and forgets the journal so far.
pub async fn started<const N: usize>(sim: Sim, graph: &'static Graph<N>) -> Supervisor<N> {
    let supervisor: Supervisor<N> = Supervisor::new(graph);
    supervisor.try_start(sim.spawner()).await.unwrap();
    sim.settle().await;
    forget();
    supervisor
}

/// Runs a graph as an application would, from a task of its own.
pub fn run<const N: usize>(sim: Sim, graph: &'static Graph<N>) -> Supervisor<N> {
    sim.spawn(async move { Supervisor::new(graph).run(sim.spawner()).await });
    Supervisor::new(graph)
}

/// An `on_fatal` hook whose panic a test can expect.
pub fn fatal(fault: Fault) -> ! {
    panic!("fatal at {} ms, {fault}", now())
}

/// Notes when a worker begins, and when its future is dropped.
pub struct Run {
    node: Node,
    /// From 0.
    pub index: usize,
}

impl Run {
    pub fn begin(node: Node) -> Self {
        let index: usize = beginnings(node).len();
        BEGINNINGS.with_borrow_mut(|all| all.entry(node.name).or_default().push(now()));
        note(format_args!("{} began", node.name));
        Self { node, index }
    }

    /// Fails after this run's entry of `lifetimes`. With none, it waits to be stopped.
    pub async fn live(&self, lifetimes: &[u64]) -> Result<(), u8> {
        let Some(&millis) = lifetimes.get(self.index) else {
            self.node.wait_shutdown().await;
            return Ok(());
        };
        match self.node.until_shutdown(Timer::after_millis(millis)).await {
            Some(()) => Err(BROKEN),
            None => Ok(()),
        }
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        note(format_args!("{} ended", self.node.name));
    }
}

pub async fn serve(node: Node) {
    let _run = Run::begin(node);
    node.wait_shutdown().await;
}

pub async fn slow_to_stop(node: Node, millis: u64) {
    let _run = Run::begin(node);
    node.wait_shutdown().await;
    Timer::after_millis(millis).await;
}

pub async fn deaf(node: Node) {
    let _run = Run::begin(node);
    std::future::pending::<()>().await;
}

pub async fn finishes_after(node: Node, millis: u64) {
    let _run = Run::begin(node);
    node.until_shutdown(Timer::after_millis(millis)).await;
}

pub async fn ready_after(node: Node, millis: u64) {
    let _run = Run::begin(node);
    Timer::after_millis(millis).await;
    node.set_ready();
    node.wait_shutdown().await;
}

pub async fn fails_after(node: Node, lifetimes: &[u64]) -> Result<(), u8> {
    Run::begin(node).live(lifetimes).await
}

pub async fn fails_at_once(node: Node) -> Result<(), u8> {
    let _run = Run::begin(node);
    Err(BROKEN)
}

/// Provides the index of its run after `boot_millis`, and then lives as [`Run::live`] says.
pub async fn provider(
    node: Node,
    slot: &ResourceSlot<usize>,
    boot_millis: u64,
    lifetimes: &[u64],
) -> Result<(), u8> {
    let run = Run::begin(node);
    Timer::after_millis(boot_millis).await;
    slot.provide(run.index);
    run.live(lifetimes).await
}

pub async fn consumer(node: Node, handle: usize) {
    let _run = Run::begin(node);
    note(format_args!("{} got {handle}", node.name));
    node.wait_shutdown().await;
}

pub async fn pausable(node: Node) {
    let _run = Run::begin(node);
    loop {
        node.wait_shutdown().await;
        note(format_args!("{} paused", node.name));
        node.ack_dropped();
        node.wait_resume().await;
        note(format_args!("{} resumed", node.name));
    }
}
