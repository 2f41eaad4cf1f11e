//! Workers that make calls of their own, on another core than the reconciler's.

use chancery::{Supervisor, TaskNode, supervisor_graph};

use crate::board::{Board, CORE_1};
use crate::explore::explore;
use crate::witness::{Bell, Run, assert_running, counts, serve};

supervisor_graph! {
    executor OTHER;
    node NET = Terminate, task: serve;
    node POWER = Terminate, executor: OTHER, task: power;
    node APP = Terminate, executor: OTHER, task: app, deps: [NET];
}
const SUPERVISOR: Supervisor<3> = Supervisor::new(&GRAPH);

static SLEEP: Bell = Bell::new();
static DISCONNECT: Bell = Bell::new();

async fn power(node: &'static TaskNode) {
    let _run = Run::begin(node);
    SLEEP.wait().await;
    SUPERVISOR.try_teardown().await.unwrap();
    assert_eq!(counts(&NET), (1, 1));
    SUPERVISOR.try_start(CORE_1).await.unwrap();
    assert_eq!(counts(&NET), (2, 1));
}

async fn app(node: &'static TaskNode) {
    let _run = Run::begin(node);
    if node.until_shutdown(DISCONNECT.wait()).await.is_none() {
        return;
    }
    // The stop of its dependency waits for this worker to return.
    assert!(SUPERVISOR.try_stop_node(&NET).await.is_err());
}

fn start_and_ring(board: &Board, bell: &'static Bell) {
    OTHER.set(CORE_1);
    board.start(SUPERVISOR);
    bell.ring();
}

#[test]
fn a_worker_that_calls_teardown_is_spared() {
    explore(|board| {
        start_and_ring(board, &SLEEP);
        board.race(2);
        assert_eq!([counts(&POWER), counts(&NET)], [(1, 1), (2, 1)]);
    });
}

#[test]
fn a_worker_never_waits_for_its_own_stop() {
    explore(|board| {
        start_and_ring(board, &DISCONNECT);
        board.race(2);
        assert_running(&APP, false);
        assert_running(&NET, false);
    });
}
