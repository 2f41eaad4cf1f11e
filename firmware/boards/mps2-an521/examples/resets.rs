//! Both kinds of reset keep the retained words and stop core 1, and the watchdog bites only when unfed.
#![no_std]
#![no_main]

use core::sync::atomic::{AtomicU32, Ordering::SeqCst};

use board_mps2_an521::{self as board, cores, executor, reset, watchdog};
use embassy_time::{Duration, Instant, Timer};
use test_support::assert_near;

board_common::fail_on_panic!();

const RESET_BY_SOFTWARE: u32 = 0x5EED_0001;
const FEEDING: u32 = 0x5EED_0002;
const STARVING: u32 = 0x5EED_0003;
const WARNED: u32 = 0x5EED_0004;
const TIMEOUT: Duration = Duration::from_millis(10);

static CORE_1_BEATS: AtomicU32 = AtomicU32::new(0);

fn stage() -> &'static AtomicU32 {
    &reset::retained()[0]
}

#[embassy_executor::task]
async fn beat() {
    loop {
        CORE_1_BEATS.fetch_add(1, SeqCst);
        Timer::after_micros(500).await;
    }
}

#[embassy_executor::task]
async fn test() {
    Timer::after_millis(2).await;
    assert_eq!(CORE_1_BEATS.load(SeqCst), 0);
    cores::start_second(|| executor::run_thread(|spawner| spawner.spawn(beat().unwrap())));
    Timer::after_millis(2).await;
    assert_ne!(CORE_1_BEATS.load(SeqCst), 0);

    let micros_unfed = &reset::retained()[1];
    match stage().load(SeqCst) {
        RESET_BY_SOFTWARE => {
            stage().store(FEEDING, SeqCst);
            watchdog::on_warning(|| assert_eq!(stage().swap(WARNED, SeqCst), STARVING));
            watchdog::start(TIMEOUT);
            for _ in 0..20 {
                Timer::after(TIMEOUT / 4).await;
                watchdog::feed();
            }
            stage().store(STARVING, SeqCst);
            let fed_at = Instant::now();
            loop {
                micros_unfed.store(fed_at.elapsed().as_micros() as u32, SeqCst);
            }
        }
        FEEDING => panic!("the watchdog reset a board that fed it"),
        STARVING => panic!("the watchdog gave no warning"),
        WARNED => {
            assert_near(micros_unfed.load(SeqCst).into(), TIMEOUT.as_micros(), 5);
            board_common::host::pass();
        }
        _ => {
            stage().store(RESET_BY_SOFTWARE, SeqCst);
            reset::now();
        }
    }
}

#[cortex_m_rt::entry]
fn main() -> ! {
    board::init();
    executor::run_thread(|spawner| spawner.spawn(test().unwrap()))
}
