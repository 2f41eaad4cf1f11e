//! Control requests from other cores.

use chancery::ControlOp::{Activate, Deactivate};
use chancery::{Supervisor, request_control, supervisor_graph, wait_control};
use embassy_futures::poll_once;

use crate::board::{CORE_0, CORE_1, CORE_2};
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

#[test]
fn requests_come_out_in_their_order() {
    explore(|board| {
        let requests = [(&OTA, Deactivate), (&NET, Activate), (&OTA, Activate)];
        board.spawn(CORE_0, async move {
            for request in requests {
                let command = wait_control().await;
                assert_eq!((command.node, command.op), request);
            }
        });
        board.spawn(CORE_1, async move {
            for (node, op) in requests {
                request_control(node, op);
            }
        });
        board.race(2);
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
