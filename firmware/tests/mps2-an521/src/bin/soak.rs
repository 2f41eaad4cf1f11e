//! A graph across two cores and a tier, under control requests from a timer interrupt, sleep cycles
//! and failures. The workers check the order, and count the resources.
//!
//! The executors sleep in WFI, so a lost wake-up stops the graph, and a round then times out.
#![no_std]
#![no_main]

use core::sync::atomic::{AtomicU32, Ordering::SeqCst};

use board_common::host;
use board_mps2_an521::{self as board, cores, executor, ticker};
use chancery::ControlOp::{Activate, Deactivate};
use chancery::{ResourceGate, Supervisor, TaskNode, request_control, supervisor_graph};
use embassy_executor::Spawner;
use embassy_time::{Duration, Timer, with_timeout};

board_common::fail_on_panic!();

const TRANSITIONS: u32 = if cfg!(feature = "long-soak") {
    250_000
} else {
    10_000
};
const REQUESTS_A_ROUND: u32 = 40;
/// In real time, the host may keep a core waiting for a good part of this.
const PATIENCE: Duration = Duration::from_secs(10);

supervisor_graph! {
    executor TIER;
    executor CORE_1;

    node BUS = Terminate, task: borrow(0), resources: [BUS_TOKEN: Token], ack_timeout: PATIENCE;
    node LINK = Terminate, deps: [BUS], executor: CORE_1, task: provide(1), provides: [SESSION],
        ack_timeout: PATIENCE;
    node FAST = Terminate, executor: TIER, task: consume(2), resources: [SESSION: shared u32],
        ack_timeout: PATIENCE;
    node STORE = Pause, deps: [BUS], executor: CORE_1, task: pause(3), ack_timeout: PATIENCE;
    node FLAKY = Terminate, deps: [BUS], executor: TIER, task: fail_at_times(4),
        resources: [FLAKY_TOKEN: Token], restart: on_failure, backoff: 1ms..1ms,
        ack_timeout: PATIENCE;
    node REMOTE = Terminate, deps: [FAST, STORE], executor: CORE_1, task: borrow(5),
        resources: [REMOTE_TOKEN: Token], ack_timeout: PATIENCE;
    node TOP = Terminate, deps: [REMOTE], task: consume(6), resources: [SESSION: shared u32],
        ack_timeout: PATIENCE;
}

static NODES: [&TaskNode; 7] = [&BUS, &LINK, &FAST, &STORE, &FLAKY, &REMOTE, &TOP];
/// A bit for each node that it needs, directly or not.
const NEEDS: [u32; 7] = [0, 0b1, 0b11, 0b1, 0b1, 0b1111, 0b10_1111];
const FLAKY_BIT: u32 = 1 << 4;
const ALL: u32 = 0b111_1111;

/// A bit for each worker that is running.
static ALIVE: AtomicU32 = AtomicU32::new(0);
static BEGINNINGS: [AtomicU32; 7] = [const { AtomicU32::new(0) }; 7];
static ENDINGS: AtomicU32 = AtomicU32::new(0);
static FAILURES: AtomicU32 = AtomicU32::new(0);
/// The handle of the provider's present run.
static PRESENT_SESSION: AtomicU32 = AtomicU32::new(0);
static REQUESTS: AtomicU32 = AtomicU32::new(0);
static REQUESTS_LEFT: AtomicU32 = AtomicU32::new(0);
/// A bit for each node that the requests so far leave disabled.
static DISABLED: AtomicU32 = AtomicU32::new(0);

/// Counts the runs that it was lent to.
pub struct Token(u32);

impl Drop for Token {
    fn drop(&mut self) {
        panic!("a lent resource was dropped");
    }
}

/// A worker's time between beginning, or resuming, and being down.
struct Stint(usize);

impl Stint {
    fn begin(index: usize) -> Self {
        let (name, before) = (NODES[index].name, ALIVE.fetch_or(1 << index, SeqCst));
        assert_eq!(before >> index & 1, 0, "{name} runs twice");
        assert_eq!(
            NEEDS[index] & !before,
            0,
            "{name} began before its dependencies"
        );
        BEGINNINGS[index].fetch_add(1, SeqCst);
        Self(index)
    }

    async fn serve(&self) {
        NODES[self.0].wait_shutdown().await;
        let alive: u32 = ALIVE.load(SeqCst);
        let is_early = |other: usize| alive >> other & NEEDS[other] >> self.0 & 1 != 0;
        let name: &str = NODES[self.0].name;
        assert!(
            !(0..NODES.len()).any(is_early),
            "{name} was stopped before its dependents"
        );
        // A stop that takes more than one poll gives a wrong order time to show.
        if ENDINGS.load(SeqCst).is_multiple_of(3) {
            Timer::after_micros(40).await;
        }
    }
}

impl Drop for Stint {
    fn drop(&mut self) {
        ENDINGS.fetch_add(1, SeqCst);
        ALIVE.fetch_and(!(1 << self.0), SeqCst);
    }
}

async fn borrow(_: &'static TaskNode, token: &mut Token, index: usize) {
    token.0 += 1;
    Stint::begin(index).serve().await;
}

async fn provide(_: &'static TaskNode, index: usize) {
    let stint = Stint::begin(index);
    SESSION.provide(PRESENT_SESSION.fetch_add(1, SeqCst) + 1);
    stint.serve().await;
}

async fn consume(node: &'static TaskNode, session: u32, index: usize) {
    Stint::begin(index).serve().await;
    assert_eq!(
        session,
        PRESENT_SESSION.load(SeqCst),
        "{} had an old handle",
        node.name
    );
}

async fn pause(node: &'static TaskNode, index: usize) {
    loop {
        Stint::begin(index).serve().await;
        node.ack_dropped();
        node.wait_resume().await;
    }
}

async fn fail_at_times(_: &'static TaskNode, token: &mut Token, index: usize) -> Result<(), u8> {
    token.0 += 1;
    let stint = Stint::begin(index);
    if token.0.is_multiple_of(4) {
        FAILURES.fetch_add(1, SeqCst);
        return Err(1);
    }
    stint.serve().await;
    Ok(())
}

/// Fibonacci hashing: the same scattered choices in every run.
fn scatter(count: u32) -> u32 {
    (count ^ count >> 3).wrapping_mul(0x9E37_79B9) >> 16
}

fn request_in_interrupt() {
    let choice: u32 = scatter(REQUESTS.fetch_add(1, SeqCst));
    let index: usize = (choice >> 1) as usize % NODES.len();
    if choice & 1 == 0 {
        DISABLED.fetch_or(1 << index, SeqCst);
        request_control(NODES[index], Deactivate);
    } else {
        DISABLED.fetch_and(!(1 << index | NEEDS[index]), SeqCst);
        request_control(NODES[index], Activate);
    }
    if REQUESTS_LEFT.fetch_sub(1, SeqCst) == 1 {
        ticker::stop();
    }
}

/// Waits until exactly the nodes that the requests call for are running.
async fn reach_the_requested_state() {
    let is_reached = || {
        let disabled: u32 = DISABLED.load(SeqCst);
        let is_right = |index: usize| {
            let is_wanted: bool = (1 << index | NEEDS[index]) & disabled == 0;
            NODES[index].is_disabled() == (disabled >> index & 1 != 0)
                && (ALIVE.load(SeqCst) >> index & 1 != 0) == is_wanted
        };
        (0..NODES.len()).all(is_right)
    };
    while REQUESTS_LEFT.load(SeqCst) != 0 || !is_reached() {
        Timer::after_micros(700).await;
    }
}

/// Sleeps and wakes while the interrupt makes its requests, then once more in peace.
async fn round(number: u32, spawner: Spawner) {
    let supervisor = Supervisor::new(&GRAPH);
    REQUESTS_LEFT.store(REQUESTS_A_ROUND, SeqCst);
    let period = Duration::from_micros(u64::from(20 + scatter(number) % 600));
    ticker::start(period, request_in_interrupt);
    Timer::after(period * (number % REQUESTS_A_ROUND)).await;
    supervisor.teardown().await;
    assert_eq!(ALIVE.load(SeqCst), 0, "a worker outlasted the teardown");
    supervisor.start(spawner).await.unwrap();
    reach_the_requested_state().await;

    supervisor.teardown().await;
    assert_eq!(ALIVE.load(SeqCst), 0, "a worker outlasted the teardown");
    assert!(!SESSION.is_filled(), "a handle outlasted its provider");
    for (slot, index) in [(&BUS_TOKEN, 0), (&FLAKY_TOKEN, 4), (&REMOTE_TOKEN, 5)] {
        let token: Token = slot.take().expect("a lent resource did not come back");
        assert_eq!(token.0, BEGINNINGS[index].load(SeqCst));
        slot.restore(token);
    }
    supervisor.start(spawner).await.unwrap();
}

fn transitions() -> u32 {
    let beginnings: u32 = BEGINNINGS.iter().map(|count| count.load(SeqCst)).sum();
    beginnings + ENDINGS.load(SeqCst)
}

#[embassy_executor::task]
async fn serve(spawner: Spawner) {
    Supervisor::new(&GRAPH).run(spawner).await;
}

#[embassy_executor::task]
async fn test(spawner: Spawner) {
    TIER.set(executor::start_tier());
    cores::start_second(|| executor::run_thread(|spawner| CORE_1.set(spawner.make_send())));
    CORE_1.ready().await;
    for slot in [&BUS_TOKEN, &FLAKY_TOKEN, &REMOTE_TOKEN] {
        slot.provide(Token(0));
    }
    spawner.spawn(serve(spawner).unwrap());
    TOP.wait_up().await;
    assert_eq!(ALIVE.load(SeqCst) | FLAKY_BIT, ALL);

    let mut rounds: u32 = 0;
    while transitions() < TRANSITIONS {
        if with_timeout(PATIENCE, round(rounds, spawner))
            .await
            .is_err()
        {
            for node in NODES {
                host::print_line(format_args!("{}: {}", node.name, node.status()));
            }
            panic!(
                "round {rounds} did not end; disabled: {:b}",
                DISABLED.load(SeqCst)
            );
        }
        rounds += 1;
    }
    host::print_line(format_args!(
        "{} starts and stops of workers, {} requests from an interrupt, {} sleeps, {} failures",
        transitions(),
        REQUESTS.load(SeqCst),
        rounds * 2,
        FAILURES.load(SeqCst)
    ));
    host::pass();
}

#[cortex_m_rt::entry]
fn main() -> ! {
    board::init();
    executor::run_thread(|spawner| spawner.spawn(test(spawner).unwrap()))
}
