//! Callers against each other, the reconciler and the shells.

use std::cell::Cell;
use std::rc::Rc;

use chancery::{Cause, Fault, Supervisor, supervisor_graph};
use embassy_futures::poll_once;

use crate::board::{Board, CORE_0, CORE_1, CORE_2};
use crate::explore::explore;
use crate::witness::{Data, assert_running, counts, runs, serve};

supervisor_graph! {
    executor OTHER;
    node NET = Terminate, executor: OTHER, task: serve;
    node LOG = Terminate, task: serve, disabled;
}
const SUPERVISOR: Supervisor<2> = Supervisor::new(&GRAPH);

fn attach(board: &Board) {
    OTHER.set(CORE_1);
    board.attach(SUPERVISOR);
}

fn start(board: &Board) {
    OTHER.set(CORE_1);
    board.start(SUPERVISOR);
}

#[test]
fn start_returns_with_the_worker_begun() {
    explore(|board| {
        attach(board);
        board.spawn(CORE_2, async {
            SUPERVISOR.try_start(CORE_2).await.unwrap();
            assert_eq!(counts(&NET), (1, 0));
        });
        board.race(3);
    });
}

#[test]
fn teardown_returns_with_the_worker_dropped() {
    explore(|board| {
        start(board);
        board.spawn(CORE_2, async {
            SUPERVISOR.try_teardown().await.unwrap();
            assert_eq!(counts(&NET), (1, 1));
        });
        board.race(3);
    });
}

#[test]
fn restart_returns_with_a_second_run() {
    explore(|board| {
        start(board);
        board.spawn(CORE_2, async {
            SUPERVISOR.try_restart(&NET).await.unwrap();
            assert_eq!(counts(&NET), (2, 1));
        });
        board.race(3);
    });
}

#[test]
fn two_first_starts_make_one_reconciler_and_one_run() {
    explore(|board| {
        OTHER.set(CORE_1);
        for core in [CORE_0, CORE_2] {
            board.spawn(core, async move {
                SUPERVISOR.try_start(core).await.unwrap();
                assert_eq!(counts(&NET), (1, 0));
            });
        }
        board.race(3);
    });
}

#[test]
fn two_teardowns_both_wait_for_the_worker() {
    explore(|board| {
        start(board);
        for core in [CORE_1, CORE_2] {
            board.spawn(core, async {
                SUPERVISOR.try_teardown().await.unwrap();
                assert_eq!(counts(&NET), (1, 1));
            });
        }
        board.race(3);
    });
}

#[test]
fn calls_on_two_nodes_hand_the_lock_over() {
    explore(|board| {
        start(board);
        board.spawn(CORE_1, async {
            SUPERVISOR.try_start_node(&LOG, CORE_1).await.unwrap();
            assert_eq!(counts(&LOG), (1, 0));
        });
        board.spawn(CORE_2, async {
            SUPERVISOR.try_stop_node(&NET).await.unwrap();
            assert_eq!(counts(&NET), (1, 1));
        });
        board.race(3);
    });
}

#[test]
fn a_teardown_withdraws_or_stops_a_run_that_is_beginning() {
    explore(|board| {
        attach(board);
        board.spawn(CORE_2, async {
            let _ = poll_once(SUPERVISOR.try_start(CORE_2));
            SUPERVISOR.try_teardown().await.unwrap();
            assert!(matches!(counts(&NET), (0, 0) | (1, 1)));
        });
        board.race(3);
        assert_running(&NET, false);
    });
}

#[test]
fn of_a_start_and_a_teardown_the_overtaken_one_loses() {
    static START_LOST: Data = Data::new();
    static TEARDOWN_LOST: Data = Data::new();
    fn note(result: Result<(), Fault>, lost: &'static Data) {
        if let Err(fault) = result {
            assert_eq!(fault.cause, Cause::Overtaken);
            lost.increment();
        }
    }
    explore(|board| {
        attach(board);
        board.spawn(CORE_1, async {
            note(SUPERVISOR.try_start(CORE_1).await, &START_LOST);
        });
        board.spawn(CORE_2, async {
            note(SUPERVISOR.try_teardown().await, &TEARDOWN_LOST);
        });
        board.race(3);
        let running = match (START_LOST.read(), TEARDOWN_LOST.read()) {
            (0, 0) => NET.is_running(),
            (0, _) => true,
            (_, 0) => false,
            _ => panic!("each call overtook the other"),
        };
        assert_running(&NET, running);
    });
}

#[test]
fn a_node_that_rejoins_during_a_teardown_ends_down() {
    explore(|board| {
        start(board);
        NET.set_detached(true);
        embassy_executor::settle();
        board.spawn(CORE_0, async { SUPERVISOR.try_teardown().await.unwrap() });
        board.spawn(CORE_1, async { NET.set_detached(false) });
        board.race(2);
        assert_running(&NET, false);
    });
}

#[test]
fn a_node_disabled_during_a_start_ends_down() {
    explore(|board| {
        attach(board);
        board.spawn(CORE_1, async { SUPERVISOR.start(CORE_1).await.unwrap() });
        board.spawn(CORE_2, async { NET.set_disabled(true) });
        board.race(3);
        assert_running(&NET, false);
    });
}

#[test]
fn a_restart_requested_during_a_restart_brings_a_later_run() {
    explore(|board| {
        start(board);
        NET.request_restart();
        let begun_before = Rc::new(Cell::new(0));
        let noted = begun_before.clone();
        board.spawn(CORE_2, async move {
            noted.set(runs(&NET).begun.peek());
            NET.request_restart();
        });
        board.race(3);
        assert_running(&NET, true);
        assert!((begun_before.get() + 1..=3).contains(&counts(&NET).0));
    });
}
