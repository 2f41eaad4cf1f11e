//! What the suites share: a journal, the usual workers, and ways to drive a graph and look at it.
#![allow(dead_code, unused_imports, reason = "each suite uses its own share")]

mod journal;
mod workers;

pub use chancery::{Cause, Fault, Reason, State, Supervisor, TaskNode, supervisor_graph};
pub use chancery_sim::Sim;
pub use embassy_time::{Duration, Instant, Timer};

pub use self::journal::*;
pub use self::workers::*;

use chancery::Graph;

pub type Node = &'static TaskNode;

pub const fn millis(count: u64) -> Duration {
    Duration::from_millis(count)
}

pub const fn seconds(count: u64) -> Duration {
    Duration::from_secs(count)
}

pub fn now_ms() -> u64 {
    Instant::now().as_millis()
}

/// Lets time pass until `millis` after boot, and settles.
pub async fn until(sim: Sim, millis: u64) {
    sim.advance(Instant::from_millis(millis) - Instant::now())
        .await;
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
    panic!("fatal at {} ms, {fault}", now_ms())
}

pub fn fault(node: Node, cause: Cause) -> Result<(), Fault> {
    Err(Fault { node, cause })
}

pub fn condition(node: &TaskNode) -> (State, Option<Reason>) {
    (node.status().state, node.status().reason)
}

/// The names of those that run, in the order given.
pub fn running(nodes: impl IntoIterator<Item = Node>) -> String {
    let running = nodes.into_iter().filter(|node| node.is_running());
    running.map(|node| node.name).collect::<Vec<_>>().join(" ")
}

#[track_caller]
pub fn expect_status(node: Node, text: &str) {
    assert_eq!(node.status().to_string(), text, "of {}", node.name);
}

/// No timer is set, and an hour brings no poll.
pub async fn assert_idle(sim: Sim) {
    sim.settle().await;
    assert_eq!(sim.next_deadline(), None, "a timer is set");
    assert_unpolled(sim).await;
}

/// An hour brings no poll.
pub async fn assert_unpolled(sim: Sim) {
    sim.settle().await;
    let before: u64 = sim.polls();
    sim.advance(seconds(3600)).await;
    assert_eq!(sim.polls(), before, "something was polled");
}
