//! The supervised workers. A scenario names one, and each node runs its own instance of it.

use embassy_futures::select::select;
use embassy_supervisor::TaskNode;
use embassy_time::Timer;

use crate::graph::STOP_MILLIS;
use crate::probe::Run;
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

    pub async fn consumer<const I: usize>(node: &'static TaskNode, _handle: u32) {
        let _run = Run::begin(I);
        select(node.wait_shutdown(), work::idle()).await;
        node.ack_dropped();
    }

    pub async fn oblivious<const I: usize>() {
        let _run = Run::begin(I);
        work::idle().await;
    }
}
