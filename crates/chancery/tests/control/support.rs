//! Workers that keep a journal, and the two ways to drive a graph.

use std::cell::RefCell;

use chancery::{ControlOp, Graph, Supervisor, TaskNode, request_control, wait_control};
use chancery_sim::Sim;
use embassy_futures::select::{Either, select};
use embassy_time::{Duration, Timer};

/// Runs each `async fn(Sim, Driver)` as two tests, one for each [`Driver`].
macro_rules! with_each_driver {
    ($($scenario:ident),* $(,)?) => {$(
        mod $scenario {
            use crate::support::Driver;

            #[chancery_sim::test]
            async fn under_run(sim: chancery_sim::Sim) {
                super::$scenario(sim, Driver::Run).await;
            }

            #[chancery_sim::test]
            async fn under_a_select_loop(sim: chancery_sim::Sim) {
                super::$scenario(sim, Driver::SelectLoop).await;
            }
        }
    )*};
}

#[derive(Clone, Copy)]
pub enum Driver {
    Run,
    SelectLoop,
}

impl Driver {
    /// Starts the graph and serves it from a task of its own. Empties the journal once it is idle.
    pub async fn boot<const N: usize>(self, sim: Sim, graph: &'static Graph<N>) -> Supervisor<N> {
        let (supervisor, spawner) = (Supervisor::new(graph), sim.spawner());
        sim.spawn(async move {
            if let Self::Run = self {
                supervisor.run(spawner).await;
            }
            supervisor.start(spawner).await.unwrap();
            loop {
                let woken = select(supervisor.run_pools(spawner), wait_control()).await;
                if let Either::Second(command) = woken {
                    supervisor.apply_control(command, spawner).await;
                }
            }
        });
        sim.settle().await;
        journal();
        supervisor
    }
}

pub const fn millis(count: u64) -> Duration {
    Duration::from_millis(count)
}

pub const fn seconds(count: u64) -> Duration {
    Duration::from_secs(count)
}

pub fn activate(node: &'static TaskNode) {
    request_control(node, ControlOp::Activate);
}

pub fn deactivate(node: &'static TaskNode) {
    request_control(node, ControlOp::Deactivate);
}

/// The names of those that run, in the order given.
pub fn running(nodes: impl IntoIterator<Item = &'static TaskNode>) -> String {
    let running = nodes.into_iter().filter(|node| node.is_running());
    running.map(|node| node.name).collect::<Vec<_>>().join(" ")
}

/// Asserts that no timer is set, and that an hour passes without a poll.
pub async fn assert_idle(sim: Sim) {
    sim.settle().await;
    assert_eq!(sim.next_deadline(), None);
    let polls = sim.polls();
    sim.advance(seconds(3600)).await;
    assert_eq!(sim.polls(), polls);
}

thread_local! {
    static JOURNAL: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

pub fn note(sign: char, node: &TaskNode) {
    JOURNAL.with_borrow_mut(|journal| journal.push(format!("{sign}{}", node.name)));
}

/// What happened since the last call: `+` began, `-` ended, `|` paused, `>` resumed.
pub fn journal() -> String {
    JOURNAL.take().join(" ")
}

#[track_caller]
pub fn assert_in_order(journal: &str, expected: &str) {
    let mut entries = journal.split(' ');
    let in_order = expected
        .split(' ')
        .all(|wanted| entries.any(|entry| entry == wanted));
    assert!(in_order, "expected `{expected}` within `{journal}`");
}

pub async fn serve(node: &'static TaskNode) {
    note('+', node);
    node.wait_shutdown().await;
    note('-', node);
}

pub async fn slow_to_stop(node: &'static TaskNode, clean_up: Duration) {
    note('+', node);
    node.wait_shutdown().await;
    Timer::after(clean_up).await;
    note('-', node);
}

pub async fn pausing(node: &'static TaskNode) {
    note('+', node);
    loop {
        node.wait_shutdown().await;
        note('|', node);
        node.ack_dropped();
        node.wait_resume().await;
        note('>', node);
    }
}
