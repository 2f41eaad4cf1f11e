//! The supervised workers. A scenario names one, and each node runs its own instance of it.

use embassy_futures::select::select;
use embassy_supervisor::TaskNode;
use embassy_time::Timer;

use crate::graph::STOP_MILLIS;
use crate::probe::{self, Run, Word};
use crate::work;

pub async fn plain<const I: usize>(node: &'static TaskNode) {
    let _run = Run::begin(I);
    select(node.wait_shutdown(), work::idle()).await;
    node.ack_dropped();
}

pub async fn slow_to_stop<const I: usize>(node: &'static TaskNode) {
    let _run = Run::begin(I);
    select(node.wait_shutdown(), work::idle()).await;
    Timer::after_millis(STOP_MILLIS).await;
    node.ack_dropped();
}

pub async fn relay<const I: usize>(node: &'static TaskNode) {
    let _run = Run::begin(I);
    select(node.wait_shutdown(), work::relay::<I>()).await;
    node.ack_dropped();
}

/// Never asks whether to stop, so that a poll costs only what the shell adds.
pub async fn deaf_relay<const I: usize>(_node: &'static TaskNode) {
    let _run = Run::begin(I);
    work::relay::<I>().await;
}

#[cfg(feature = "chancery")]
pub async fn until_relay<const I: usize>(node: &'static TaskNode) {
    let _run = Run::begin(I);
    node.until_shutdown(work::relay::<I>()).await;
}

/// Beats in every poll.
#[cfg(watched)]
pub async fn beating_relay<const I: usize>(node: &'static TaskNode) {
    let _run = Run::begin(I);
    let mut relay = core::pin::pin!(work::relay::<I>());
    let beating = core::future::poll_fn(|context| {
        node.beat();
        relay.as_mut().poll(context)
    });
    select(node.wait_shutdown(), beating).await;
    node.ack_dropped();
}

/// What the last `timed_ack` took to acknowledge.
pub static ACK_CYCLES: Word = Word::new();

pub async fn timed_ack<const I: usize>(node: &'static TaskNode) {
    let _run = Run::begin(I);
    select(node.wait_shutdown(), work::idle()).await;
    ACK_CYCLES.set(probe::stopwatch(&|| node.ack_dropped()));
}

/// Each stretch between pauses counts as a run.
pub async fn pausing<const I: usize>(node: &'static TaskNode) {
    loop {
        let run = Run::begin(I);
        select(node.wait_shutdown(), work::idle()).await;
        drop(run);
        node.ack_dropped();
        node.wait_resume().await;
    }
}

pub async fn borrower<const I: usize>(node: &'static TaskNode, resource: &mut u32) {
    let _run = Run::begin(I);
    core::hint::black_box(resource);
    select(node.wait_shutdown(), work::idle()).await;
    node.ack_dropped();
}

pub async fn consumer<const I: usize>(node: &'static TaskNode, handle: u32) {
    let _run = Run::begin(I);
    core::hint::black_box(handle);
    select(node.wait_shutdown(), work::idle()).await;
    node.ack_dropped();
}

#[cfg(script = "gateway")]
pub mod gateway;
#[cfg(script = "queue")]
pub mod queue;

/// Reports readiness and beats, once.
#[cfg(script = "recovery_calls")]
pub async fn healthy<const I: usize>(node: &'static TaskNode) {
    let _run = Run::begin(I);
    node.set_ready();
    node.beat();
    select(node.wait_shutdown(), work::idle()).await;
    node.ack_dropped();
}

/// Reports readiness, beats and can fail.
#[cfg(script = "recovery")]
pub async fn resilient<const I: usize>(node: &'static TaskNode) -> crate::contender::Exit {
    use embassy_futures::select::Either;

    let _run = Run::begin(I);
    node.set_ready();
    let outcome = match select(node.wait_shutdown(), work::tick::<I>(|| node.beat())).await {
        Either::First(()) => Ok(()),
        Either::Second(code) => Err(code),
    };
    crate::contender::exit(node, outcome)
}

/// The least that a worker must add to `plain` to use each of Chancery's clauses.
#[cfg(feature = "chancery")]
pub mod clause {
    use super::{Run, TaskNode, select, work};

    pub async fn ready<const I: usize>(node: &'static TaskNode) {
        let _run = Run::begin(I);
        node.set_ready();
        select(node.wait_shutdown(), work::idle()).await;
        node.ack_dropped();
    }

    pub async fn beating<const I: usize>(node: &'static TaskNode) {
        let _run = Run::begin(I);
        node.beat();
        select(node.wait_shutdown(), work::idle()).await;
        node.ack_dropped();
    }

    pub async fn fallible<const I: usize>(node: &'static TaskNode) -> Result<(), u8> {
        let _run = Run::begin(I);
        select(node.wait_shutdown(), work::idle()).await;
        node.ack_dropped();
        // Opaque, or the compiler would remove the handling of errors.
        core::hint::black_box(Ok(()))
    }

    /// Fills a slot and finishes. It is not one of the counted workers.
    pub async fn provider(_node: &'static TaskNode, slot: &'static chancery::ResourceSlot<u32>) {
        slot.provide(1);
    }

    pub async fn oblivious<const I: usize>() {
        let _run = Run::begin(I);
        work::idle().await;
    }
}
