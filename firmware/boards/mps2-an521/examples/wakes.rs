//! Each of the four executors wakes each of the others, and the critical section excludes them all.
#![no_std]
#![no_main]

use core::sync::atomic::AtomicU32;
use core::sync::atomic::Ordering::Relaxed;

use board_mps2_an521::{self as board, cores, executor, interrupt};
use embassy_sync::blocking_mutex::raw::CriticalSectionRawMutex;
use embassy_sync::channel::Channel;
use embassy_sync::signal::Signal;
use embassy_time::{Instant, Timer};
use test_support::execute_instructions;

board_common::fail_on_panic!();

/// Passes between every ordered pair of executors, when repeated.
const ROUTE: [usize; 12] = [0, 1, 0, 2, 0, 3, 1, 2, 1, 3, 2, 3];
const HOPS: usize = 100 * ROUTE.len();
const INCREMENTS: u32 = 200;

static BATONS: [Signal<CriticalSectionRawMutex, usize>; 4] = [const { Signal::new() }; 4];
static DONE: Channel<CriticalSectionRawMutex, (), 4> = Channel::new();
static COUNTER: AtomicU32 = AtomicU32::new(0);

fn this_executor() -> usize {
    2 * cores::id() + usize::from(interrupt::is_active())
}

#[embassy_executor::task(pool_size = 4)]
async fn runner(seat: usize) {
    loop {
        let hop = BATONS[seat].wait().await + 1;
        assert_eq!(this_executor(), seat);
        if hop == HOPS {
            DONE.send(()).await;
        } else {
            BATONS[ROUTE[hop % ROUTE.len()]].signal(hop);
        }
    }
}

#[embassy_executor::task(pool_size = 4)]
async fn contender(seat: usize) {
    Timer::after_millis(500).await;
    for _ in 0..INCREMENTS {
        critical_section::with(|_| {
            let count = COUNTER.load(Relaxed);
            // Leaving a nested section must not end the outer one.
            critical_section::with(|_| {});
            // Long enough for the others' timers to ring, and for QEMU to switch cores.
            execute_instructions(2_000);
            core::hint::spin_loop();
            COUNTER.store(count + 1, Relaxed);
        });
        Timer::after_micros(10 + 7 * seat as u64).await;
    }
    DONE.send(()).await;
}

#[embassy_executor::task]
async fn test() {
    BATONS[0].signal(0);
    DONE.receive().await;
    // A lost wake-up would have waited for the contenders' timers.
    assert!(Instant::now().as_millis() < 500);

    for _ in 0..4 {
        DONE.receive().await;
    }
    assert_eq!(COUNTER.load(Relaxed), 4 * INCREMENTS);
    board_common::host::pass();
}

fn run_core() -> ! {
    let thread_seat = this_executor();
    let tier = executor::start_tier();
    tier.spawn(runner(thread_seat + 1).unwrap());
    tier.spawn(contender(thread_seat + 1).unwrap());
    executor::run_thread(|spawner| {
        spawner.spawn(runner(thread_seat).unwrap());
        spawner.spawn(contender(thread_seat).unwrap());
        if thread_seat == 0 {
            spawner.spawn(test().unwrap());
        }
    })
}

#[cortex_m_rt::entry]
fn main() -> ! {
    board::init();
    cores::start_second(run_core);
    run_core()
}
