//! Three priorities on QEMU's microbit: a ticker that is never late, above two long computations.
//!
//! The graph is supervised from the top priority, so that no computation delays a transition or a
//! watchdog. Run it with `cargo xtask qemu multiprio`.
#![no_std]
#![no_main]

use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

use board_microbit::{Interrupt, interrupt};
use chancery::{Supervisor, TaskNode, supervisor_graph};
use embassy_executor::{InterruptExecutor, Spawner};
use embassy_time::{Duration, Instant, Timer, block_for};

board_common::fail_on_panic!();

supervisor_graph! {
    executor MEDIUM;
    executor LOW;

    // With no `executor:`, it runs where the supervisor does.
    node TICKER = Terminate, task: tick, watchdog: 20ms;
    node FILTER = Terminate, deps: [TICKER], executor: MEDIUM, task: compute(30, &FILTERED), cancel;
    node REPORT = Terminate, deps: [FILTER], executor: LOW, task: compute(100, &REPORTED), cancel;
}

static FILTERED: AtomicU32 = AtomicU32::new(0);
static REPORTED: AtomicU32 = AtomicU32::new(0);

async fn tick(node: &'static TaskNode) {
    let mut due = Instant::now();
    while node.until_shutdown(Timer::at(due)).await.is_some() {
        assert!(due.elapsed() < Duration::from_millis(2), "a tick is late");
        node.beat();
        due += Duration::from_millis(10);
    }
}

/// A plain embassy task, less its attribute. It can be stopped only where it awaits, so its
/// `ack_timeout:`, 2 s by default, must cover one computation and all that preempts it.
async fn compute(milliseconds: u64, rounds: &AtomicU32) -> ! {
    loop {
        block_for(Duration::from_millis(milliseconds));
        rounds.store(rounds.load(Relaxed) + 1, Relaxed);
        Timer::after_millis(50).await;
    }
}

#[embassy_executor::task]
async fn supervise() {
    // SAFETY: this is an embassy task, polled with its own waker.
    let spawner = unsafe { Spawner::for_current_executor() }.await;
    let supervisor = Supervisor::new(&GRAPH);
    let rounds = || [FILTERED.load(Relaxed), REPORTED.load(Relaxed)];
    for _ in 0..2 {
        let before = rounds();
        supervisor.try_start(spawner).await.unwrap();
        Timer::after_millis(500).await;
        supervisor.teardown().await;

        let after = rounds();
        assert!(after[0] > before[0] + 1 && after[1] > before[1] + 1);
        Timer::after_secs(1).await; // The device would sleep here.
        assert_eq!(rounds(), after);
    }
    board_common::host::pass();
}

static HIGH_EXECUTOR: InterruptExecutor = InterruptExecutor::new();
static MEDIUM_EXECUTOR: InterruptExecutor = InterruptExecutor::new();

#[interrupt]
fn SWI1() {
    // SAFETY: `start` enabled this interrupt, for this executor.
    unsafe { HIGH_EXECUTOR.on_interrupt() }
}

#[interrupt]
fn SWI0() {
    // SAFETY: as above.
    unsafe { MEDIUM_EXECUTOR.on_interrupt() }
}

#[embassy_executor::main]
async fn main(spawner: Spawner) {
    board_microbit::init();
    let mut nvic = cortex_m::Peripherals::take().unwrap().NVIC;
    // SAFETY: no critical section relies on priorities. The lower number is the more urgent.
    unsafe {
        nvic.set_priority(Interrupt::SWI1, 0x40);
        nvic.set_priority(Interrupt::SWI0, 0x80);
    }
    LOW.set(spawner.make_send());
    MEDIUM.set(MEDIUM_EXECUTOR.start(Interrupt::SWI0));
    let high = HIGH_EXECUTOR.start(Interrupt::SWI1);
    high.spawn(supervise().unwrap());
}
