//! Noticing hangs: a worker's heartbeat, and the hardware watchdog behind it.

use core::pin::Pin;
use core::task::{Context, Poll};

use embassy_time::{Duration, Timer};
use pin_project_lite::pin_project;

use crate::cell::Byte;
use crate::plan::{GraphFlags, Heartbeat, Plan, SlotPlan};
use crate::{Supervisor, TaskNode};

impl TaskNode {
    /// Says that the worker is making progress. With `watchdog:`, it must do so that often.
    ///
    /// It sets one flag, with no critical section and no look at the clock.
    #[inline]
    pub fn beat(&self) {
        if let Some(heartbeat) = self.heartbeat() {
            heartbeat.beaten.set(true);
        }
    }

    /// Awaits `future` with the node's watchdog suspended, for a wait that may rightly never end.
    /// Its end counts as a beat.
    ///
    /// ```
    /// # use chancery::{Supervisor, TaskNode, supervisor_graph};
    /// # async fn button_press() { embassy_time::Timer::after_secs(600).await }
    /// supervisor_graph! { node BUTTON = Terminate, task: button, watchdog: 1s; }
    ///
    /// async fn button(node: &'static TaskNode) {
    ///     while node.until_shutdown(node.unwatched(button_press())).await.is_some() {
    ///         // Whatever happens here has a second.
    ///     }
    /// }
    /// # fn main() { chancery_sim::run(async |sim| {
    /// # Supervisor::new(&GRAPH).start(sim.spawner()).await.unwrap();
    /// # sim.advance(embassy_time::Duration::from_secs(3600)).await;
    /// # assert_eq!(BUTTON.status().last_fault, None);
    /// # }) }
    /// ```
    pub fn unwatched<F: IntoFuture>(&self, future: F) -> Unwatched<'_, F::IntoFuture> {
        Unwatched {
            node: self,
            exempt: None,
            future: future.into_future(),
        }
    }

    #[inline(always)]
    fn heartbeat(&self) -> Option<&'static Heartbeat> {
        self.plan.heartbeat(self)
    }

    #[inline(never)]
    pub(crate) fn exempt(&self) -> Exempt<'_> {
        if let Some(heartbeat) = self.heartbeat() {
            critical_section::with(|_| heartbeat.endless_waits.add(1));
        }
        Exempt(self)
    }
}

/// Suspends a node's watchdog while it lives.
pub(crate) struct Exempt<'a>(&'a TaskNode);

impl Drop for Exempt<'_> {
    #[inline(never)]
    fn drop(&mut self) {
        let Some(heartbeat) = self.0.heartbeat() else {
            return;
        };
        let suspended = critical_section::with(|_| {
            heartbeat.beaten.set(true);
            heartbeat.endless_waits.add(-1);
            heartbeat.suspended.get()
        });
        if suspended {
            self.0.notify();
        }
    }
}

pin_project! {
    /// The future of [`TaskNode::unwatched`].
    #[must_use = "futures do nothing unless you `.await` or poll them"]
    pub struct Unwatched<'a, F> {
        node: &'a TaskNode,
        exempt: Option<Exempt<'a>>,
        #[pin]
        future: F,
    }
}

impl<F: Future> Future for Unwatched<'_, F> {
    type Output = F::Output;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<F::Output> {
        let this = self.project();
        let node = *this.node;
        this.exempt.get_or_insert_with(|| node.exempt());
        let output = core::task::ready!(this.future.poll(context));
        *this.exempt = None;
        Poll::Ready(output)
    }
}

impl<const N: usize> Supervisor<N> {
    /// Calls `feed` at once, then about every `period` for as long as the device is healthy.
    ///
    /// Healthy means that the reconciler and each executor with a running node have run since the
    /// last feed, and that nothing fatal has happened. Each has an equal share of the period to
    /// answer in; a late answer delays the feed. Give the hardware a timeout of several periods.
    ///
    /// ```
    /// # use chancery::{Supervisor, TaskNode, supervisor_graph};
    /// # use embassy_time::{Duration, with_timeout};
    /// # async fn serve(node: &'static TaskNode) { node.wait_shutdown().await }
    /// # supervisor_graph! { node APP = Terminate, task: serve; }
    /// # fn main() { chancery_sim::run(async |sim| { let spawner = sim.spawner();
    /// # let mut feeds = 0;
    /// # let mut feed_the_hardware = || feeds += 1;
    /// # let _ = with_timeout(Duration::from_millis(3500), async {
    /// let supervisor = Supervisor::new(&GRAPH);
    /// embassy_futures::join::join(
    ///     supervisor.run(spawner),
    ///     supervisor.feed_watchdog(Duration::from_secs(1), || feed_the_hardware()),
    /// )
    /// .await;
    /// # }).await;
    /// # assert_eq!(feeds, 4);
    /// # }) }
    /// ```
    ///
    /// # Panics
    ///
    /// If `period` is less than a tick for each executor.
    pub async fn feed_watchdog(&self, period: Duration, mut feed: impl FnMut()) -> ! {
        let plan = self.plan;
        let flags = &plan.shared.flags;
        let slots = plan.extras().slots;
        let executors = &slots[..slots.partition_point(|slot| slot.executor.is_some())];
        let share = period / (executors.len() as u32).max(1);
        assert!(
            share != Duration::MIN,
            "feed_watchdog needs a period above zero: at least a tick for each executor"
        );
        loop {
            if !flags.get().contains(GraphFlags::FATAL) {
                feed();
            }
            if flags.get().contains(GraphFlags::ATTACHED) {
                flags.modify(GraphFlags::empty(), GraphFlags::PROBED);
                plan.shared.wake_reconciler();
            }
            for &executor in executors {
                await_answer(plan, executor, share).await;
            }
            if executors.is_empty() {
                Timer::after(share).await;
            }
            while flags.get().contains(GraphFlags::PROBED) {
                Timer::after(recheck_interval(share)).await;
            }
        }
    }
}

/// How often in its share of the period an overdue answer is looked for.
const RECHECKS: u32 = 8;

/// Never zero, which would spin on a slow clock.
fn recheck_interval(share: Duration) -> Duration {
    (share / RECHECKS).max(Duration::from_ticks(1))
}

/// One task probes every executor in turn, so the helper costs the same RAM however many there are.
#[embassy_executor::task]
async fn probe(answered: &'static Byte<bool>) {
    answered.publish(true);
}

/// Takes `share`, or for as long as the executor has a node and runs no task.
async fn await_answer(plan: &Plan, slot: &'static SlotPlan, share: Duration) {
    // An executor with no running node may be powered down.
    let in_use = || {
        plan.some(slot.consumers)
            .any(|node| node.phase().is_active())
    };
    let Some(executor) = slot.executor else {
        return;
    };
    executor.answered.set(false);
    let mut sent = false;
    let mut pause = share;
    loop {
        sent = sent || in_use() && executor.spawn_with(|| probe(&executor.answered)).is_ok();
        Timer::after(pause).await;
        if executor.answered.acquire() || !sent && !in_use() {
            return;
        }
        pause = recheck_interval(share);
    }
}
