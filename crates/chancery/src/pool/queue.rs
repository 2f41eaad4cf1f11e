//! Jobs for a pool's members.

use core::cell::RefCell;
use core::pin::Pin;
use core::task::Poll;

use critical_section::Mutex;
use heapless::Deque;

use crate::TaskNode;
use crate::protocol::task_id;
use crate::wait_list::WaitList;

/// A queue of up to `N` jobs that feeds a pool.
///
/// Any number of idle members and of senders sleep on it without being polled. Taking a job marks a
/// member busy, and jobs that wait with no member idle grow the pool, from zero too. A job stays
/// queued until a member that has not been asked to stop takes it, so no stop or sleep loses one.
///
/// ```
/// use chancery::{DeferredShrink, Supervisor, TaskNode, WorkQueue, supervisor_graph};
/// use embassy_time::{Duration, Timer};
///
/// supervisor_graph! {
///     pool CRUNCH = [OnDemand, OnDemand], task: crunch,
///         policy: DeferredShrink::new(Duration::from_secs(1)), min: 1, max: 2;
/// }
///
/// static JOBS: WorkQueue<u64, 8> = WorkQueue::new(&CRUNCH);
///
/// async fn crunch(node: &'static TaskNode) {
///     while let Some(millis) = JOBS.receive(node).await {
///         Timer::after_millis(millis).await;
///     }
/// }
///
/// # fn main() { chancery_sim::run(async |sim| { let spawner = sim.spawner();
/// # sim.spawn(async move { Supervisor::new(&GRAPH).run(spawner).await });
/// JOBS.send(20).await;
/// # sim.settle().await;
/// assert!(CRUNCH[0].is_busy());
/// # }) }
/// ```
pub struct WorkQueue<T, const N: usize> {
    members: &'static [TaskNode],
    jobs: Mutex<RefCell<Deque<T, N>>>,
    receivers: WaitList,
    senders: WaitList,
}

impl<T, const N: usize> WorkQueue<T, N> {
    /// An empty queue for the pool whose members these are. `N` is at least 1.
    pub const fn new(members: &'static [TaskNode]) -> Self {
        Self {
            members,
            jobs: Mutex::new(RefCell::new(Deque::new())),
            receivers: WaitList::new(),
            senders: WaitList::new(),
        }
    }

    /// Queues a job, or hands it back if the queue is full. May be called from an interrupt.
    pub fn try_send(&self, job: T) -> Result<(), T> {
        let waiting = self.change(|jobs| jobs.push_back(job).map(|()| jobs.len()))?;
        // A member that takes the job turns busy, and that has the pool consulted.
        if self.receivers.wake_all() < waiting {
            crate::request_scale();
        }
        Ok(())
    }

    /// Queues a job, waiting for room. If this future is dropped before then, so is the job.
    ///
    /// The wait is exempt from the watchdog of a worker in the pool's graph.
    pub async fn send(&self, job: T) {
        let mut job = Some(job);
        let mut exempt = None;
        let attempt = |context: &mut core::task::Context<'_>| {
            job = job.take().and_then(|job| self.try_send(job).err());
            if job.is_none() {
                return Poll::Ready(());
            }
            exempt.get_or_insert_with(|| {
                let caller = self
                    .members
                    .first()?
                    .plan
                    .caller(task_id(context.waker()))?;
                Some(caller.exempt())
            });
            Poll::Pending
        };
        self.senders.until(attempt).await;
    }

    /// Marks `node` idle, waits for a job, and marks it busy. Gives `None` once it is asked to stop.
    ///
    /// The wait is exempt from the node's watchdog. Safe to drop: it takes a job only to return it.
    pub async fn receive(&self, node: &TaskNode) -> Option<T> {
        let mut shutdown = node.wait_shutdown();
        let _exempt = node.exempt();
        let attempt = |context: &mut core::task::Context<'_>| {
            if Pin::new(&mut shutdown).poll(context).is_ready() {
                node.mark_idle();
                return Poll::Ready(None);
            }
            let Some(job) = self.change(Deque::pop_front) else {
                node.mark_idle();
                return Poll::Pending;
            };
            node.mark_busy();
            self.senders.wake_all();
            if self.is_empty() {
                // The end of a backlog lets the pool shrink, even where no member's load changed.
                crate::request_scale();
            }
            Poll::Ready(Some(job))
        };
        let empty_handed = EmptyHanded(self);
        let job = self.receivers.until(attempt).await;
        if job.is_some() {
            core::mem::forget(empty_handed);
        }
        job
    }

    /// How many jobs wait.
    pub fn len(&self) -> usize {
        critical_section::with(|section| self.jobs.borrow_ref(section).len())
    }

    /// Whether no job waits.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Changes the queue, and with it the pool's count of backlogs.
    fn change<R>(&self, change: impl FnOnce(&mut Deque<T, N>) -> R) -> R {
        let pool = self.members.first().and_then(TaskNode::pool_state);
        critical_section::with(|section| {
            let jobs = &mut *self.jobs.borrow_ref_mut(section);
            let before = u8::from(!jobs.is_empty());
            let result = change(jobs);
            if let Some(pool) = pool {
                let after = u8::from(!jobs.is_empty());
                pool.backlogs
                    .set(pool.backlogs.get().wrapping_add(after).wrapping_sub(before));
            }
            result
        })
    }
}

/// A receiver that may leave with no job, although a sender has woken it and counts on it.
struct EmptyHanded<'a, T, const N: usize>(&'a WorkQueue<T, N>);

impl<T, const N: usize> Drop for EmptyHanded<'_, T, N> {
    fn drop(&mut self) {
        if !self.0.is_empty() {
            crate::request_scale();
        }
    }
}
