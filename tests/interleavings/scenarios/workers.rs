//! A worker that does something of its own while it is being stopped, or looked at.

use chancery::{Cause, State, Supervisor, TaskNode, supervisor_graph};
use embassy_futures::select::select;
use embassy_time::Duration;

use crate::board::{Board, CORE_0, CORE_1, CORE_2};
use crate::clock;
use crate::explore::explore;
use crate::witness::{Bell, Run, assert_running, counts, runs};

supervisor_graph! {
    executor OTHER;
    node BUSY = OnDemand, executor: OTHER, task: carry_on;
    node BRIEF = OnDemand, executor: OTHER, task: finish;
    node FLAKY = OnDemand, executor: OTHER, task: fail, optional;
    node DEAF = OnDemand, executor: OTHER, task: finish_unasked, kill, ack_timeout: 1s;
    node PLAIN = OnDemand, executor: OTHER, task: plain, cancel;
    node OWN = OnDemand, executor: OTHER, spawn: own_task;
}
const SUPERVISOR: Supervisor<6> = Supervisor::new(&GRAPH);

static BELL: Bell = Bell::new();

const ERROR: u8 = 7;

async fn carry_on(node: &'static TaskNode) {
    let _run = Run::begin(node);
    while select(BELL.wait(), node.wait_shutdown()).await.is_first() {}
}

async fn finish(node: &'static TaskNode) {
    let _run = Run::begin(node);
    select(BELL.wait(), node.wait_shutdown()).await;
}

async fn fail(node: &'static TaskNode) -> Result<(), u8> {
    finish(node).await;
    Err(ERROR)
}

async fn finish_unasked(node: &'static TaskNode) {
    let _run = Run::begin(node);
    BELL.wait().await;
}

async fn plain() {
    let _run = Run::begin(&PLAIN);
    loop {
        BELL.wait().await;
    }
}

#[embassy_executor::task(embassy_executor = embassy_executor)]
async fn own_task(node: &'static TaskNode) {
    carry_on(node).await;
    node.ack_dropped();
}

/// Leaves the node running, and its task queued by something other than the graph.
fn start_and_wake(board: &Board, node: &'static TaskNode) {
    OTHER.set(CORE_1);
    board.start(SUPERVISOR);
    board.run(CORE_0, async move {
        SUPERVISOR.try_start_node(node, CORE_0).await.unwrap();
    });
    BELL.ring();
}

fn stop_as_it_wakes(board: &Board, node: &'static TaskNode) {
    start_and_wake(board, node);
    board.spawn(CORE_0, async move {
        SUPERVISOR.try_stop_node(node).await.unwrap();
        assert_eq!(counts(node), (1, 1));
    });
    board.race(2);
    assert_running(node, false);
}

#[test]
fn a_stop_reaches_a_worker_whose_task_is_queued_already() {
    explore(|board| stop_as_it_wakes(board, &BUSY));
}

#[test]
fn a_stop_drops_a_cancel_worker_whose_task_is_queued_already() {
    explore(|board| stop_as_it_wakes(board, &PLAIN));
}

#[test]
fn a_stop_reaches_a_spawned_task_that_is_queued_already() {
    explore(|board| stop_as_it_wakes(board, &OWN));
}

#[test]
fn a_worker_may_return_while_it_is_being_stopped() {
    explore(|board| stop_as_it_wakes(board, &BRIEF));
}

#[test]
fn a_worker_may_fail_while_it_is_being_stopped() {
    explore(|board| {
        stop_as_it_wakes(board, &FLAKY);
        assert_eq!(FLAKY.status().last_fault, Some(Cause::Error(ERROR)));
    });
}

#[test]
fn a_worker_may_return_while_it_is_being_restarted() {
    explore(|board| {
        start_and_wake(board, &BRIEF);
        board.spawn(CORE_0, async {
            SUPERVISOR.try_restart(&BRIEF).await.unwrap();
        });
        board.race(2);
        assert_eq!(counts(&BRIEF), (2, 1));
    });
}

#[test]
fn a_worker_may_return_while_it_is_being_killed() {
    explore(|board| {
        OTHER.set(CORE_1);
        board.start(SUPERVISOR);
        board.run(CORE_0, SUPERVISOR.start_node(&DEAF, CORE_0));
        board.spawn(CORE_0, async {
            SUPERVISOR.try_stop_node(&DEAF).await.unwrap();
            assert_eq!(counts(&DEAF), (1, 1));
        });
        embassy_executor::settle();
        clock::advance(Duration::from_secs(2));
        BELL.ring();
        board.race(2);
    });
}

#[test]
fn a_spawned_task_has_begun_when_its_start_returns() {
    explore(|board| {
        OTHER.set(CORE_1);
        board.start(SUPERVISOR);
        board.spawn(CORE_0, async {
            SUPERVISOR.try_start_node(&OWN, CORE_0).await.unwrap();
            assert_eq!(counts(&OWN), (1, 0));
        });
        board.race(2);
    });
}

#[test]
fn whoever_sees_a_node_not_running_sees_its_work() {
    explore(|board| {
        start_and_wake(board, &BRIEF);
        board.spawn(CORE_2, async {
            if !BRIEF.is_running() {
                assert_eq!(runs(&BRIEF).ended.read(), 1);
            }
        });
        board.race(3);
    });
}

#[test]
fn whoever_sees_the_state_finished_sees_the_work() {
    explore(|board| {
        start_and_wake(board, &BRIEF);
        board.spawn(CORE_2, async {
            if BRIEF.status().state == State::Finished {
                assert_eq!(runs(&BRIEF).ended.read(), 1);
            }
        });
        board.race(3);
    });
}

fn read_status_as_it_fails(board: &Board) {
    board.spawn(CORE_2, async {
        let fault = FLAKY.status().last_fault;
        assert!(
            matches!(fault, None | Some(Cause::Error(ERROR))),
            "{fault:?}"
        );
    });
    board.race(3);
}

#[test]
fn a_status_that_shows_an_error_shows_its_code() {
    explore(|board| {
        start_and_wake(board, &FLAKY);
        read_status_as_it_fails(board);
    });
}

#[test]
fn a_status_that_shows_the_error_of_a_stop_shows_its_code() {
    explore(|board| {
        start_and_wake(board, &FLAKY);
        FLAKY.set_disabled(true);
        read_status_as_it_fails(board);
    });
}
