//! A pool member that takes jobs. The peers have no queue, so theirs reads an embassy `Channel`.

use embassy_supervisor::TaskNode;

use crate::graph::QUEUED_JOBS;
use crate::probe::{Run, Word};

pub static JOBS_DONE: Word = Word::new();

#[cfg(feature = "chancery")]
pub static JOBS: chancery::WorkQueue<u32, QUEUED_JOBS> =
    chancery::WorkQueue::new(&crate::graph::POOL);

#[cfg(feature = "chancery")]
pub async fn member<const I: usize>(node: &'static TaskNode) {
    let _run = Run::begin(I);
    while let Some(job) = JOBS.receive(node).await {
        JOBS_DONE.add(job);
    }
}

#[cfg(not(feature = "chancery"))]
pub static JOBS: embassy_sync::channel::Channel<
    embassy_sync::blocking_mutex::raw::CriticalSectionRawMutex,
    u32,
    QUEUED_JOBS,
> = embassy_sync::channel::Channel::new();

#[cfg(not(feature = "chancery"))]
pub async fn member<const I: usize>(node: &'static TaskNode) {
    use embassy_futures::select::{Either, select};

    let _run = Run::begin(I);
    while let Either::Second(job) = select(node.wait_shutdown(), JOBS.receive()).await {
        node.mark_busy();
        JOBS_DONE.add(job);
        node.mark_idle();
    }
    node.ack_dropped();
}
