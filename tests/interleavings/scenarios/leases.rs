//! Leases that are taken and dropped on other cores.

use std::mem::forget;
use std::task::Poll;

use chancery::{Cause, Supervisor, supervisor_graph};
use embassy_futures::poll_once;

use crate::board::{Board, CORE_0, CORE_1, CORE_2};
use crate::explore::explore;
use crate::witness::{assert_running, counts, serve};

supervisor_graph! { node RADIO = OnDemand, task: serve; }
const SUPERVISOR: Supervisor<1> = Supervisor::new(&GRAPH);

/// Reads the worker's memory under the lease, so a run that ends under it is a data race.
async fn use_radio() {
    let _lease = RADIO.acquire().await.unwrap();
    let (begun, ended) = counts(&RADIO);
    assert_eq!(begun, ended + 1);
}

fn start_leased(board: &Board) -> chancery::Lease {
    board.start(SUPERVISOR);
    let mut acquire = Box::pin(RADIO.acquire());
    assert!(poll_once(&mut acquire).is_pending());
    embassy_executor::settle();
    let Poll::Ready(lease) = poll_once(acquire) else {
        panic!("the node is not up")
    };
    lease.unwrap()
}

#[test]
fn a_node_runs_for_as_long_as_its_lease() {
    explore(|board| {
        board.start(SUPERVISOR);
        board.spawn(CORE_1, use_radio());
        board.race(2);
        assert_eq!(counts(&RADIO), (1, 1));
    });
}

#[test]
fn two_cores_acquire_at_once() {
    explore(|board| {
        board.start(SUPERVISOR);
        board.spawn(CORE_1, use_radio());
        board.spawn(CORE_2, use_radio());
        board.race(3);
        assert_running(&RADIO, false);
    });
}

#[test]
fn a_lease_taken_as_the_last_one_drops_holds_the_node() {
    explore(|board| {
        let lease = start_leased(board);
        board.spawn(CORE_1, async { drop(lease) });
        board.spawn(CORE_2, use_radio());
        board.race(3);
        assert_running(&RADIO, false);
    });
}

#[test]
fn a_lease_taken_during_a_teardown_starts_nothing() {
    explore(|board| {
        board.start(SUPERVISOR);
        board.spawn(CORE_0, async { SUPERVISOR.try_teardown().await.unwrap() });
        board.spawn(CORE_1, async {
            match RADIO.acquire().await {
                Ok(lease) => forget(lease),
                Err(fault) => assert_eq!(fault.cause, Cause::Asleep),
            }
        });
        board.race(2);
        assert_running(&RADIO, false);
    });
}
