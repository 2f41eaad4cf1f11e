//! A pool whose members run on core 1 grows and shrinks under a supervisor on core 0.
#![no_std]
#![no_main]

use core::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use board_mps2_an521::{self as board, cores, executor};
use chancery::{DeferredShrink, Supervisor, TaskNode, supervisor_graph};
use embassy_executor::Spawner;
use embassy_futures::select::select;
use embassy_time::{Duration, Timer};

board_common::fail_on_panic!();

const COOLDOWN: Duration = Duration::from_millis(100);
const SETTLING: Duration = Duration::from_millis(5);

supervisor_graph! {
    executor CORE_1;

    pool POOL = [Terminate, OnDemand, OnDemand, OnDemand], deps: [], executor: CORE_1, task: member,
        policy: DeferredShrink::new(COOLDOWN), min: 1, max: 4;
}

/// How many members have a job. The test sets it on core 0, and they notice on core 1.
static JOBS: AtomicUsize = AtomicUsize::new(0);
static ALIVE: AtomicUsize = AtomicUsize::new(0);

async fn member(node: &'static TaskNode) {
    assert_eq!(cores::id(), 1);
    let index = POOL
        .iter()
        .position(|member| core::ptr::eq(member, node))
        .unwrap();
    ALIVE.fetch_add(1, SeqCst);
    let work = async {
        loop {
            if index < JOBS.load(SeqCst) {
                node.mark_busy();
            } else {
                node.mark_idle();
            }
            Timer::after_millis(1).await;
        }
    };
    select(node.wait_shutdown(), work).await;
    ALIVE.fetch_sub(1, SeqCst);
    node.ack_dropped();
}

#[track_caller]
fn assert_running(members: usize) {
    assert_eq!(ALIVE.load(SeqCst), members);
    for (index, member) in POOL.iter().enumerate() {
        assert_eq!(member.is_running(), index < members, "{}", member.name);
    }
}

#[embassy_executor::task]
async fn serve(spawner: Spawner) {
    assert_eq!(cores::id(), 0);
    Supervisor::new(&GRAPH).run(spawner).await;
}

#[embassy_executor::task]
async fn test(spawner: Spawner) {
    cores::start_second(|| executor::run_thread(|spawner| CORE_1.set(spawner.make_send())));
    spawner.spawn(serve(spawner).unwrap());

    for _ in 0..3 {
        // The policy keeps one member idle, up to the maximum.
        for jobs in 0..=POOL_MAX {
            JOBS.store(jobs, SeqCst);
            Timer::after(SETTLING).await;
            assert_running(POOL_MAX.min(jobs + 1));
        }

        JOBS.store(0, SeqCst);
        Timer::after(COOLDOWN / 2).await;
        for members in (POOL_MIN..=POOL_MAX).rev() {
            assert_running(members);
            Timer::after(COOLDOWN).await;
        }
        assert_running(POOL_MIN);
    }

    Supervisor::new(&GRAPH).teardown().await;
    assert_running(0);
    board_common::host::pass();
}

#[cortex_m_rt::entry]
fn main() -> ! {
    board::init();
    executor::run_thread(|spawner| spawner.spawn(test(spawner).unwrap()))
}
