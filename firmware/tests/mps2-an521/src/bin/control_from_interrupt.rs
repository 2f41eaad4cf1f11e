//! Control requests made in a real interrupt all take effect, and the newest for a node wins.
#![no_std]
#![no_main]

use core::sync::atomic::{AtomicU32, Ordering::SeqCst};

use board_mps2_an521::{self as board, executor, interrupt, ticker};
use chancery::ControlOp::{Activate, Deactivate};
use chancery::{Supervisor, TaskNode, request_control, supervisor_graph};
use embassy_executor::Spawner;
use embassy_time::{Duration, Timer};

board_common::fail_on_panic!();

const STORM_TICKS: u32 = 2_001;

supervisor_graph! {
    node ROOT = Terminate, deps: [], task: worker(0);
    node A = Terminate, deps: [ROOT], task: worker(1);
    node B = Terminate, deps: [ROOT], task: worker(2);
    node C = Terminate, deps: [ROOT], task: worker(3);
    node D = Terminate, deps: [ROOT], task: worker(4);
    node E = Terminate, deps: [ROOT], task: worker(5);
    node F = Terminate, deps: [ROOT], task: worker(6);
    node G = Terminate, deps: [ROOT], task: worker(7);
    node H = Terminate, deps: [ROOT], task: worker(8);
}

static LEAVES: [&TaskNode; 8] = [&A, &B, &C, &D, &E, &F, &G, &H];

/// A bit for each worker that is running, with the root's lowest.
static ALIVE: AtomicU32 = AtomicU32::new(0);
static TICKS: AtomicU32 = AtomicU32::new(0);

async fn worker(node: &'static TaskNode, index: u32) {
    let bit: u32 = 1 << index;
    let before = ALIVE.fetch_or(bit, SeqCst);
    assert_eq!(before & bit, 0, "{} runs twice", node.name);
    assert_eq!(
        (before | bit) & 1,
        1,
        "{} began without the root",
        node.name
    );
    node.wait_shutdown().await;
    let after = ALIVE.fetch_and(!bit, SeqCst) & !bit;
    assert!(after == 0 || after & 1 == 1, "the root ended before a leaf");
    node.ack_dropped();
}

/// Runs `handler` in an interrupt, every few microseconds until it stops the ticker, and returns the
/// workers that are alive when the graph has settled.
async fn after_interrupts(handler: fn()) -> u32 {
    ticker::start(Duration::from_micros(23), handler);
    Timer::after_millis(200).await;
    ALIVE.load(SeqCst)
}

fn switch_off_every_leaf() {
    assert!(interrupt::is_active());
    ticker::stop();
    LEAVES
        .iter()
        .for_each(|leaf| request_control(leaf, Deactivate));
}

fn toggle_five_times() {
    ticker::stop();
    for op in [Activate, Deactivate, Activate, Deactivate, Activate] {
        request_control(&A, op);
    }
}

/// Lands all over the supervisor's handling of the previous requests, and ends on `Activate`.
fn toggle_root_in_a_storm() {
    let tick = TICKS.fetch_add(1, SeqCst) + 1;
    request_control(&ROOT, if tick % 2 == 1 { Activate } else { Deactivate });
    if tick == STORM_TICKS {
        ticker::stop();
    }
}

#[embassy_executor::task]
async fn serve(spawner: Spawner) {
    Supervisor::new(&GRAPH).run(spawner).await;
}

#[embassy_executor::task]
async fn test(spawner: Spawner) {
    spawner.spawn(serve(spawner).unwrap());
    Timer::after_millis(10).await;
    assert_eq!(ALIVE.load(SeqCst), 0b1_1111_1111);

    assert_eq!(after_interrupts(switch_off_every_leaf).await, 0b01);
    assert!(LEAVES.iter().all(|leaf| leaf.is_disabled()));

    assert_eq!(after_interrupts(toggle_five_times).await, 0b11);

    // The leaf that the root held returns; those that were disabled do not.
    assert_eq!(after_interrupts(toggle_root_in_a_storm).await, 0b11);
    assert_eq!(TICKS.load(SeqCst), STORM_TICKS);
    board_common::host::pass();
}

#[cortex_m_rt::entry]
fn main() -> ! {
    board::init();
    executor::run_thread(|spawner| spawner.spawn(test(spawner).unwrap()))
}
