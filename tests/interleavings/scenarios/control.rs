//! Control requests from other cores.

use std::task::Poll;

use chancery::ControlOp::{self, Activate, Deactivate};
use chancery::{Supervisor, TaskNode, request_control, supervisor_graph, wait_control};
use embassy_futures::poll_once;

use crate::board::{Board, CORE_0, CORE_1, CORE_2};
use crate::explore::explore;
use crate::witness::{Data, assert_running, counts, serve};

supervisor_graph! {
    node NET = Terminate, task: serve;
    node OTA = Terminate, task: serve, disabled;
}
const SUPERVISOR: Supervisor<2> = Supervisor::new(&GRAPH);

#[test]
fn requests_from_two_cores_are_both_served() {
    explore(|board| {
        board.supervise(SUPERVISOR, CORE_0);
        board.spawn(CORE_1, async { request_control(&NET, Deactivate) });
        board.spawn(CORE_2, async { request_control(&OTA, Activate) });
        board.race(3);
        assert_running(&NET, false);
        assert_running(&OTA, true);
    });
}

#[test]
fn off_then_on_cycles_the_node_while_the_server_contends_for_the_lock() {
    explore(|board| {
        board.supervise(SUPERVISOR, CORE_1);
        board.spawn(CORE_2, async {
            request_control(&NET, Deactivate);
            request_control(&NET, Activate);
        });
        board.race(3);
        assert_running(&NET, true);
        assert_eq!(counts(&NET), (2, 1));
    });
}

#[test]
fn the_newest_request_wins() {
    explore(|board| {
        board.supervise(SUPERVISOR, CORE_0);
        board.spawn(CORE_1, async {
            for op in [Deactivate, Activate, Deactivate] {
                request_control(&NET, op);
            }
        });
        board.race(2);
        assert_running(&NET, false);
    });
}

fn race_requests(board: &Board, requests: &[(&'static TaskNode, ControlOp)]) {
    let (sent, expected) = (requests.to_vec(), requests.to_vec());
    board.spawn(CORE_0, async move {
        for request in expected {
            let command = wait_control().await;
            assert_eq!((command.node, command.op), request);
        }
    });
    board.spawn(CORE_1, async move {
        for (node, op) in sent {
            request_control(node, op);
        }
    });
    board.race(2);
}

#[test]
fn requests_come_out_in_their_order() {
    explore(|board| {
        race_requests(
            board,
            &[(&OTA, Deactivate), (&NET, Activate), (&OTA, Activate)],
        );
    });
}

#[test]
fn requests_come_out_in_their_order_after_earlier_ones_were_served() {
    explore(|board| {
        board.run(CORE_0, async {
            request_control(&NET, Activate);
            request_control(&OTA, Activate);
            wait_control().await;
            wait_control().await;
        });
        race_requests(board, &[(&NET, Activate), (&OTA, Activate)]);
    });
}

#[test]
fn a_request_that_moves_to_the_back_during_a_search_comes_out_last() {
    explore(|board| {
        request_control(&NET, Deactivate);
        request_control(&NET, Activate);
        board.spawn(CORE_0, async {
            wait_control().await;
        });
        board.spawn(CORE_1, async { request_control(&NET, Deactivate) });
        board.race(2);
        let left = std::iter::from_fn(|| match poll_once(wait_control()) {
            Poll::Ready(command) => Some(command.op),
            Poll::Pending => None,
        });
        assert_eq!(left.last(), Some(Deactivate));
    });
}

#[test]
fn one_request_goes_to_one_of_two_servers() {
    static TAKEN: [Data; 2] = [const { Data::new() }; 2];
    explore(|board| {
        request_control(&NET, Activate);
        for (core, taken) in [CORE_0, CORE_1].into_iter().zip(&TAKEN) {
            board.spawn(core, async {
                if poll_once(wait_control()).is_ready() {
                    taken.increment();
                }
            });
        }
        board.race(2);
        assert_eq!(TAKEN[0].read() + TAKEN[1].read(), 1);
    });
}

#[test]
fn two_servers_take_one_request_each() {
    static SERVED: [Data; 2] = [const { Data::new() }; 2];
    explore(|board| {
        for core in [CORE_0, CORE_1] {
            board.spawn(core, async {
                SERVED[usize::from(wait_control().await.node == &OTA)].increment();
            });
        }
        board.spawn(CORE_2, async {
            request_control(&NET, Activate);
            request_control(&OTA, Activate);
        });
        board.race(3);
        assert_eq!([SERVED[0].read(), SERVED[1].read()], [1, 1]);
        assert!(poll_once(wait_control()).is_pending());
    });
}
