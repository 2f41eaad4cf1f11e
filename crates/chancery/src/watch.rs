//! Waiting for another node to come up, go down or finish.

use core::sync::atomic::{Ordering, fence};
use core::task::{Context, Poll};

use crate::TaskNode;
use crate::engine::Phase;
use crate::handle::Flags;
use crate::seat::ALSO_WAKE;
use crate::wait_list::WaitList;

static WATCHERS: WaitList = WaitList::new();

/// Calls `attempt` now and whenever the shared seats are woken, until it is ready.
pub(crate) fn until<T>(
    attempt: impl FnMut(&mut Context<'_>) -> Poll<T>,
) -> impl Future<Output = T> {
    ALSO_WAKE.replace(Some(|| _ = WATCHERS.wake_all()));
    WATCHERS.until(attempt)
}

impl TaskNode {
    /// Completes once the node is up: running and ready, or finished.
    ///
    /// Like the other waits for a node, this has no limit and starts nothing. Any number of tasks
    /// may wait, and they are polled only when a node that someone waits for changes state.
    ///
    /// ```
    /// # use chancery::{Supervisor, TaskNode, supervisor_graph};
    /// # async fn calibrate(_: &'static TaskNode) { embassy_time::Timer::after_secs(1).await }
    /// supervisor_graph! { node CALIBRATE = Terminate, task: calibrate; }
    ///
    /// # fn main() { chancery_sim::run(async |sim| { let spawner = sim.spawner();
    /// Supervisor::new(&GRAPH).start(spawner).await.unwrap();
    /// CALIBRATE.wait_up().await;
    /// CALIBRATE.wait_finished().await;
    /// # assert!(!CALIBRATE.is_running());
    /// # }) }
    /// ```
    pub async fn wait_up(&self) {
        self.watch(TaskNode::has_come_up).await;
    }

    /// Completes once the node has no run or is paused, even if it has started again since.
    pub async fn wait_down(&self) {
        let cycle = self.handle.cycle.get();
        self.watch(|node| !node.phase().is_active() || node.handle.cycle.get() != cycle)
            .await;
    }

    /// Completes once the node's state is [`Finished`](crate::State::Finished).
    pub async fn wait_finished(&self) {
        self.watch(|node| Phase::is_finished(node.phase())).await;
    }

    /// Has the node's next change wake those who wait in a shared seat or on the watchers' list.
    #[inline(always)]
    pub(crate) fn mark_watched(&self) {
        self.flag(Flags::WATCHED);
        // The engine changes the phase and then reads the flag, so one of the two sees the other.
        fence(Ordering::SeqCst);
    }

    /// After a change of phase.
    #[inline(never)]
    pub(crate) fn tell_watchers(&self) {
        self.unflag_and_tell_watchers(Flags::BUSY.when(self.phase() < Phase::Waiting));
    }

    #[inline(always)]
    pub(crate) fn unflag_and_tell_watchers(&self, flags: Flags) {
        let before = self
            .handle
            .flags
            .modify(flags | Flags::WATCHED, Flags::empty());
        if before.contains(Flags::WATCHED) {
            crate::seat::wake_shared();
        }
    }

    async fn watch(&self, reached: impl Fn(&TaskNode) -> bool) {
        let attempt = |_: &mut Context<'_>| {
            if reached(self) {
                return Poll::Ready(());
            }
            self.mark_watched();
            if reached(self) {
                Poll::Ready(())
            } else {
                Poll::Pending
            }
        };
        until(attempt).await;
    }
}
