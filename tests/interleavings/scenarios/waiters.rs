//! Tasks that wait for a node that is not theirs.

use chancery::{Supervisor, TaskNode, supervisor_graph};

use crate::board::{Board, CORE_0, CORE_1, CORE_2};
use crate::explore::explore;
use crate::witness::{Run, counts, serve};

supervisor_graph! {
    executor OTHER;
    node NET = Terminate, executor: OTHER, task: serve;
    node ONCE = Terminate, executor: OTHER, task: once, disabled;
}
const SUPERVISOR: Supervisor<2> = Supervisor::new(&GRAPH);

async fn once(node: &'static TaskNode) {
    drop(Run::begin(node));
}

fn start(board: &Board) {
    OTHER.set(CORE_1);
    board.start(SUPERVISOR);
}

#[test]
fn a_second_waiter_hears_a_stop_that_comes_as_it_sits_down() {
    explore(|board| {
        start(board);
        board.spawn(CORE_0, SUPERVISOR.teardown());
        board.spawn(CORE_2, NET.wait_shutdown());
        board.race(3);
    });
}

#[test]
fn a_second_waiter_hears_a_stop_even_if_the_node_is_back_by_then() {
    explore(|board| {
        start(board);
        board.spawn(CORE_2, NET.wait_shutdown());
        embassy_executor::settle();
        NET.request_restart();
        board.race(3);
    });
}

#[test]
fn wait_up_returns_with_the_worker_begun() {
    explore(|board| {
        OTHER.set(CORE_1);
        board.attach(SUPERVISOR);
        board.spawn(CORE_0, SUPERVISOR.start(CORE_0));
        board.spawn(CORE_2, async {
            NET.wait_up().await;
            assert_eq!(counts(&NET), (1, 0));
        });
        board.race(3);
    });
}

#[test]
fn wait_up_returns_if_the_node_goes_down_as_it_looks_and_then_comes_back() {
    explore(|board| {
        start(board);
        NET.request_restart();
        board.spawn(CORE_2, NET.wait_up());
        board.race(3);
    });
}

#[test]
fn wait_down_returns_with_the_worker_dropped() {
    explore(|board| {
        start(board);
        NET.set_disabled(true);
        board.spawn(CORE_2, async {
            NET.wait_down().await;
            assert_eq!(counts(&NET), (1, 1));
        });
        board.race(3);
    });
}

#[test]
fn wait_finished_returns_with_the_work_done() {
    explore(|board| {
        start(board);
        ONCE.set_disabled(false);
        board.spawn(CORE_2, async {
            ONCE.wait_finished().await;
            assert_eq!(counts(&ONCE), (1, 1));
        });
        board.race(3);
    });
}
