//! A chain across the thread executor, an interrupt tier and a core that comes up late starts and
//! stops in order, cycle after cycle.
#![no_std]
#![no_main]

use board_mps2_an521::{self as board, cores, executor, interrupt};
use chancery::{Supervisor, TaskNode, supervisor_graph};
use embassy_executor::Spawner;
use embassy_time::{Instant, Timer};
use test_support::Journal;

board_common::fail_on_panic!();

const CORE_1_DELAY_MILLIS: u64 = 30;
const CYCLES: usize = 20;

supervisor_graph! {
    executor TIER;
    executor CORE_1;

    node BASE = Terminate, deps: [], task: worker(1);
    node FAST = Terminate, deps: [BASE], executor: TIER, task: worker(2);
    node REMOTE = Terminate, deps: [FAST], executor: CORE_1, task: worker(3);
    node TOP = Terminate, deps: [REMOTE], task: worker(4);
}

#[derive(Debug, PartialEq)]
enum Event {
    Began(&'static str, Place),
    Ended(&'static str),
}

#[derive(Debug, PartialEq)]
enum Place {
    Thread { core: usize },
    Tier { core: usize },
}

static JOURNAL: Journal<Event> = Journal::new();

/// Dependents take longer to clean up, so stopping them all at once would give the wrong order.
async fn worker(node: &'static TaskNode, clean_up_millis: u64) {
    let core = cores::id();
    let place = if interrupt::is_active() {
        Place::Tier { core }
    } else {
        Place::Thread { core }
    };
    JOURNAL.record(Event::Began(node.name, place));
    node.wait_shutdown().await;
    Timer::after_millis(clean_up_millis).await;
    JOURNAL.record(Event::Ended(node.name));
    node.ack_dropped();
}

#[embassy_executor::task]
async fn start_core_1_late() {
    Timer::after_millis(CORE_1_DELAY_MILLIS).await;
    cores::start_second(|| executor::run_thread(|spawner| CORE_1.set(spawner.make_send())));
}

#[embassy_executor::task]
async fn test(spawner: Spawner) {
    TIER.set(executor::start_tier());
    spawner.spawn(start_core_1_late().unwrap());
    let supervisor = Supervisor::new(&GRAPH);

    supervisor.start(spawner).await.unwrap();
    let boot_millis = Instant::now().as_millis();
    assert!(
        (CORE_1_DELAY_MILLIS..CORE_1_DELAY_MILLIS + 2).contains(&boot_millis),
        "boot took {boot_millis} ms"
    );

    for _ in 0..CYCLES {
        JOURNAL.expect(&[
            Event::Began("base", Place::Thread { core: 0 }),
            Event::Began("fast", Place::Tier { core: 0 }),
            Event::Began("remote", Place::Thread { core: 1 }),
            Event::Began("top", Place::Thread { core: 0 }),
        ]);
        supervisor.teardown().await;
        JOURNAL.expect(&["top", "remote", "fast", "base"].map(Event::Ended));

        Timer::after_secs(10).await;
        JOURNAL.expect(&[]);
        supervisor.respawn_terminate(spawner).await.unwrap();
    }
    board_common::host::pass();
}

#[cortex_m_rt::entry]
fn main() -> ! {
    board::init();
    executor::run_thread(|spawner| spawner.spawn(test(spawner).unwrap()))
}
