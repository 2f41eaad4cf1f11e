//! A dependency on one core, and its dependent on another. `Run` checks the order.

use chancery::{Supervisor, TaskNode, supervisor_graph};
use embassy_futures::{poll_once, yield_now};

use crate::board::{Board, CORE_0, CORE_1, CORE_2};
use crate::explore::explore;
use crate::witness::{Data, Run, assert_running, counts};

supervisor_graph! {
    executor ONE;
    executor TWO;
    node NET = Terminate, executor: ONE, task: net, reports_ready;
    node APP = Terminate, executor: TWO, task: app, deps: [NET];
}
const SUPERVISOR: Supervisor<2> = Supervisor::new(&GRAPH);

static ADDRESS: Data = Data::new();

async fn net(node: &'static TaskNode) {
    let _run = Run::begin(node);
    yield_now().await;
    ADDRESS.increment();
    node.set_ready();
    node.wait_shutdown().await;
}

async fn app(node: &'static TaskNode) {
    let _run = Run::begin(node);
    assert_ne!(ADDRESS.read(), 0);
    node.wait_shutdown().await;
}

fn attach(board: &Board) {
    ONE.set(CORE_1);
    TWO.set(CORE_2);
    board.attach(SUPERVISOR);
}

#[test]
fn a_dependent_sees_what_came_before_set_ready() {
    explore(|board| {
        attach(board);
        board.spawn(CORE_0, async {
            SUPERVISOR.try_start(CORE_0).await.unwrap();
            assert_eq!(counts(&APP), (1, 0));
        });
        board.race(3);
    });
}

#[test]
fn a_dependency_ends_after_its_dependent() {
    explore(|board| {
        attach(board);
        board.start(SUPERVISOR);
        board.spawn(CORE_0, async {
            SUPERVISOR.try_teardown().await.unwrap();
            assert_eq!([counts(&NET), counts(&APP)], [(1, 1); 2]);
        });
        board.race(3);
    });
}

#[test]
fn a_teardown_as_the_dependent_begins_keeps_the_order() {
    explore(|board| {
        attach(board);
        board.spawn(CORE_0, async {
            let _ = poll_once(SUPERVISOR.try_start(CORE_0));
        });
        board.spawn(CORE_2, async {
            NET.wait_up().await;
            SUPERVISOR.try_teardown().await.unwrap();
        });
        board.race(3);
        assert_running(&NET, false);
        assert_running(&APP, false);
    });
}

#[test]
fn a_worker_may_become_ready_while_its_start_is_aborted() {
    explore(|board| {
        attach(board);
        board.spawn(CORE_0, async {
            let _ = poll_once(SUPERVISOR.try_start(CORE_0));
            yield_now().await;
            yield_now().await;
            SUPERVISOR.try_teardown().await.unwrap();
            assert!(matches!(counts(&NET), (0, 0) | (1, 1)));
        });
        board.race(3);
        assert_running(&NET, false);
        assert_running(&APP, false);
    });
}

#[test]
fn a_dependent_is_back_after_a_blink_of_readiness() {
    explore(|board| {
        attach(board);
        board.start(SUPERVISOR);
        board.spawn(CORE_1, async {
            NET.clear_ready();
            NET.set_ready();
        });
        board.race(3);
        assert_running(&APP, true);
    });
}
