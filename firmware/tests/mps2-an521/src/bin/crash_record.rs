//! Four workers each reset the board three times: by spinning in thread mode, on the tier and on
//! core 1, and by panicking. Each boot names the last culprit, and the last runs without them all.
#![no_std]
#![no_main]

use core::sync::atomic::Ordering::SeqCst;
use core::sync::atomic::{AtomicBool, AtomicU32};

use board_mps2_an521::{self as board, cores, executor, reset, watchdog};
use chancery::{CrashCause, Reason, Supervisor, TaskNode, supervisor_graph};
use embassy_executor::Spawner;
use embassy_time::{Duration, Instant, Timer};

const FEED_PERIOD: Duration = Duration::from_millis(10);
const HARDWARE_TIMEOUT: Duration = Duration::from_millis(50);
const RESETS_EACH: u8 = 3;

// The delays are further apart than the timeout, so only the first culprit left gets to act.
supervisor_graph! {
    crash_record: CRASH;
    executor TIER;
    executor CORE_1;

    node SPINNER = Terminate, task: spin_after(100), optional;
    node PANICKER = Terminate, task: panic_after(200), optional;
    node FAST = Terminate, executor: TIER, task: spin_after(300), optional;
    node REMOTE = Terminate, executor: CORE_1, task: spin_after(400), optional;

    node STEADY = Terminate, task: stamp_the_time, cancel;
    node STEADY_FAST = Terminate, executor: TIER, task: tick, cancel;
    node STEADY_REMOTE = Terminate, executor: CORE_1, task: tick, cancel;
}

static SUPERVISOR: Supervisor<7> = Supervisor::new(&GRAPH);

/// In the order in which they act.
static CULPRITS: [(&TaskNode, CrashCause); 4] = [
    (&SPINNER, CrashCause::Hang),
    (&PANICKER, CrashCause::Panic),
    (&FAST, CrashCause::Hang),
    (&REMOTE, CrashCause::Hang),
];

/// Tells the worker's panic from a failed assertion.
static PANIC_IS_INTENDED: AtomicBool = AtomicBool::new(false);

#[unsafe(link_section = ".uninit.crash")]
static CRASH: [AtomicU32; 7] = [const { AtomicU32::new(0) }; 7];

/// Counts this boot, and returns how many came before it.
fn count_boot() -> u8 {
    const COUNTING: u32 = 0x5EED_0000;
    let word: &AtomicU32 = &reset::retained()[0];
    let earlier: u8 = u8::try_from(word.load(SeqCst).wrapping_sub(COUNTING)).unwrap_or(0);
    word.store(COUNTING + u32::from(earlier) + 1, SeqCst);
    earlier
}

/// When core 0's thread executor last ran, in milliseconds.
fn last_sign_of_life() -> &'static AtomicU32 {
    &reset::retained()[1]
}

async fn spin_after(_: &'static TaskNode, millis: u64) {
    Timer::after_millis(millis).await;
    loop {
        core::hint::spin_loop();
    }
}

async fn panic_after(_: &'static TaskNode, millis: u64) {
    Timer::after_millis(millis).await;
    PANIC_IS_INTENDED.store(true, SeqCst);
    panic!();
}

async fn stamp_the_time() -> ! {
    loop {
        Timer::after_millis(1).await;
        last_sign_of_life().store(Instant::now().as_millis() as u32, SeqCst);
    }
}

async fn tick() -> ! {
    loop {
        Timer::after_millis(3).await;
    }
}

#[panic_handler]
fn panic(info: &core::panic::PanicInfo) -> ! {
    if !PANIC_IS_INTENDED.load(SeqCst) {
        board_common::host::fail(info);
    }
    SUPERVISOR.record_panic();
    reset::now()
}

#[embassy_executor::task]
async fn feed() {
    watchdog::start(HARDWARE_TIMEOUT);
    SUPERVISOR.feed_watchdog(FEED_PERIOD, watchdog::feed).await
}

fn check_last_crash(resets: u8) {
    let crash = SUPERVISOR.last_crash();
    let Some(index) = resets.checked_sub(1) else {
        return assert_eq!(crash, None);
    };
    let crash = crash.expect("the reset was blamed on nobody");
    board_common::println!("{crash}");
    let (node, cause) = CULPRITS[usize::from(index / RESETS_EACH)];
    assert_eq!(
        (crash.node, crash.cause, crash.resets),
        (Some(node), cause, index % RESETS_EACH + 1)
    );
    if node == &REMOTE {
        // Core 0 ran on after the hang, so the feeder could have fed and chose not to.
        let millis: u32 = last_sign_of_life().load(SeqCst);
        assert!(millis > 420, "core 0 last ran at {millis} ms");
    }
}

#[embassy_executor::task]
async fn test(spawner: Spawner) {
    let resets: u8 = count_boot();
    check_last_crash(resets);

    TIER.set(executor::start_tier());
    cores::start_second(|| executor::run_thread(|spawner| CORE_1.set(spawner.make_send())));
    SUPERVISOR.start(spawner).await.unwrap();
    spawner.spawn(feed().unwrap());

    let (disabled, enabled) = CULPRITS.split_at(usize::from(resets / RESETS_EACH));
    for (node, _) in disabled {
        assert_eq!(
            node.status().reason,
            Some(Reason::CausedResets(RESETS_EACH))
        );
    }
    assert!(enabled.iter().all(|(node, _)| node.is_running()));

    Timer::after_secs(1).await;
    assert!(enabled.is_empty(), "a culprit caused no reset");
    assert!(STEADY.is_running() && STEADY_FAST.is_running() && STEADY_REMOTE.is_running());
    board_common::host::pass();
}

#[cortex_m_rt::entry]
fn main() -> ! {
    board::init();
    executor::run_thread(|spawner| spawner.spawn(test(spawner).unwrap()))
}
