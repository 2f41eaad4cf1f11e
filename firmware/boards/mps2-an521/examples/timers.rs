//! The time driver keeps time, also across its counter's wrap, and the ticker ticks until stopped.
#![no_std]
#![no_main]

use core::sync::atomic::{AtomicU32, Ordering::SeqCst};

use board_mps2_an521::{self as board, executor, interrupt, ticker};
use embassy_time::{Duration, Instant, Timer};
use test_support::{assert_near, check_time_driver};

board_common::fail_on_panic!();

static TICKS: AtomicU32 = AtomicU32::new(0);

#[embassy_executor::task]
async fn test() {
    check_time_driver(board::NANOS_PER_INSTRUCTION).await;

    ticker::start(Duration::from_millis(1), || {
        assert!(interrupt::is_active());
        TICKS.fetch_add(1, SeqCst);
    });
    Timer::after_micros(20_500).await;
    ticker::stop();
    Timer::after_millis(5).await;
    assert_eq!(TICKS.swap(0, SeqCst), 20);

    // The ticker is the independent witness of a sleep that spans two wraps.
    ticker::start(Duration::from_secs(7), || _ = TICKS.fetch_add(1, SeqCst));
    let began = Instant::now();
    Timer::after_secs(500).await;
    assert_near(began.elapsed().as_millis(), 500_000, 0);
    assert_eq!(TICKS.load(SeqCst), 500 / 7);
    board_common::host::pass();
}

#[cortex_m_rt::entry]
fn main() -> ! {
    board::init();
    executor::run_thread(|spawner| spawner.spawn(test().unwrap()))
}
