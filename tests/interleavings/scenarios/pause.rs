//! Pausing and resuming a worker on another core.

use chancery::{State, Supervisor, TaskNode, supervisor_graph};
use embassy_futures::poll_once;

use crate::board::{Board, CORE_0, CORE_1, CORE_2};
use crate::explore::explore;
use crate::witness::{Data, Run, assert_running, counts};

supervisor_graph! {
    executor OTHER;
    node RADIO = Pause, executor: OTHER, task: radio;
}
const SUPERVISOR: Supervisor<1> = Supervisor::new(&GRAPH);

/// Written by the worker as it pauses and as it resumes, so it is odd during a pause.
static TURNS: Data = Data::new();

async fn radio(node: &'static TaskNode) {
    let _run = Run::begin(node);
    loop {
        node.wait_shutdown().await;
        TURNS.increment();
        node.ack_dropped();
        node.wait_resume().await;
        TURNS.increment();
    }
}

fn start(board: &Board) {
    OTHER.set(CORE_1);
    board.start(SUPERVISOR);
}

fn assert_resumed() {
    assert_running(&RADIO, true);
    assert_eq!((counts(&RADIO), TURNS.read() % 2), ((1, 0), 0));
}

#[test]
fn a_start_straight_after_a_pause_resumes_the_same_run() {
    explore(|board| {
        start(board);
        board.spawn(CORE_2, async {
            SUPERVISOR.try_teardown().await.unwrap();
            assert_eq!(TURNS.read(), 1);
            SUPERVISOR.try_start(CORE_2).await.unwrap();
            assert_eq!(TURNS.read(), 2);
        });
        board.race(3);
        assert_resumed();
    });
}

#[test]
fn resume_pausable_at_any_point_of_a_pause_is_not_lost() {
    explore(|board| {
        start(board);
        board.spawn(CORE_2, async {
            let _ = poll_once(SUPERVISOR.try_teardown());
            SUPERVISOR.resume_pausable();
        });
        board.race(3);
        assert_resumed();
    });
}

#[test]
fn a_teardown_at_any_point_of_a_resumption_leaves_it_paused() {
    explore(|board| {
        start(board);
        board.run(CORE_0, SUPERVISOR.teardown());
        SUPERVISOR.resume_pausable();
        board.spawn(CORE_2, async {
            SUPERVISOR.try_teardown().await.unwrap();
            assert_eq!(TURNS.read() % 2, 1);
        });
        board.race(3);
        assert_eq!(RADIO.status().state, State::Paused);
    });
}

mod spawned {
    use chancery::{Supervisor, TaskNode, supervisor_graph};

    use super::TURNS;
    use crate::board::{CORE_0, CORE_1};
    use crate::explore::explore;
    use crate::witness::counts;

    supervisor_graph! {
        executor OTHER;
        node RADIO = Pause, executor: OTHER, spawn: radio;
    }
    const SUPERVISOR: Supervisor<1> = Supervisor::new(&GRAPH);

    #[embassy_executor::task(embassy_executor = embassy_executor)]
    async fn radio(node: &'static TaskNode) {
        super::radio(node).await;
    }

    #[test]
    fn a_start_straight_after_a_pause_resumes_the_same_task() {
        explore(|board| {
            OTHER.set(CORE_1);
            board.start(SUPERVISOR);
            board.spawn(CORE_0, async {
                SUPERVISOR.try_teardown().await.unwrap();
                assert_eq!(TURNS.read(), 1);
                SUPERVISOR.try_start(CORE_0).await.unwrap();
            });
            board.race(2);
            assert_eq!((counts(&RADIO), TURNS.read()), ((1, 0), 2));
        });
    }
}
