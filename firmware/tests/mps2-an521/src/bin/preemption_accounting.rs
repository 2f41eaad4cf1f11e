//! A node that uses 30% of the processor reads as 30%, although a tier keeps preempting it.
#![no_std]
#![no_main]

use core::sync::atomic::{AtomicU32, Ordering::SeqCst};

use board_mps2_an521::{self as board, executor};
use chancery::{Supervisor, TaskNode, supervisor_graph};
use embassy_executor::Spawner;
use embassy_futures::select::select;
use embassy_time::{Duration, Instant, Ticker, Timer};
use test_support::{assert_near, execute_instructions};

board_common::fail_on_panic!();

const INTERVAL: Duration = Duration::from_millis(200);

supervisor_graph! {
    executor TIER;

    node SLOW = Terminate, deps: [], task: load(10_000, 30);
    node FAST = Terminate, deps: [], executor: TIER, task: load(1_000, 40);
}

/// The longest that a burst of work took by the clock, preemption included.
static LONGEST_BURST_MICROS: AtomicU32 = AtomicU32::new(0);

/// Works for `percent` of each period, counted in instructions.
async fn load(node: &'static TaskNode, period_micros: u64, percent: u64) {
    let instructions = period_micros * 1_000 * percent / 100 / board::NANOS_PER_INSTRUCTION;
    let work = async {
        let mut ticker = Ticker::every(Duration::from_micros(period_micros));
        loop {
            ticker.next().await;
            let began = Instant::now();
            execute_instructions(instructions as u32);
            LONGEST_BURST_MICROS.fetch_max(began.elapsed().as_micros() as u32, SeqCst);
        }
    };
    select(node.wait_shutdown(), work).await;
    node.ack_dropped();
}

#[embassy_executor::task]
async fn test(spawner: Spawner) {
    TIER.set(executor::start_tier());
    Supervisor::new(&GRAPH).start(spawner).await.unwrap();
    // Both readings fall between bursts of either node.
    Timer::after_micros(8_700).await;
    let (slow, fast) = (SLOW.exec_ticks(), FAST.exec_ticks());
    Timer::after(INTERVAL).await;

    let ticks = INTERVAL.as_ticks();
    assert_near((SLOW.exec_ticks() - slow).into(), ticks * 30 / 100, 5);
    assert_near((FAST.exec_ticks() - fast).into(), ticks * 40 / 100, 5);
    assert_near(SLOW.max_poll_ticks().into(), 3_000, 5);
    // Without the tier's time taken out, the slow node would read as about 50%.
    assert!(LONGEST_BURST_MICROS.load(SeqCst) > 4_500);
    board_common::host::pass();
}

#[cortex_m_rt::entry]
fn main() -> ! {
    board::init();
    executor::run_thread(|spawner| spawner.spawn(test(spawner).unwrap()))
}
