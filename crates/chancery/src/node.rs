//! A node, as its task and the application see it.

use core::fmt;

use embassy_executor::SpawnToken;
use embassy_time::Instant;

use crate::engine::Phase;
use crate::handle::Flags;
use crate::plan::{Plan, Spec, Traits};
use crate::{Status, TaskHandle};

/// What a node's task does when it is stopped, and how it comes back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Mode {
    /// It ends, and the next bring-up runs it afresh.
    Terminate,
    /// It acknowledges and waits in [`TaskNode::wait_resume`], keeping all that it holds.
    Pause,
    /// It ends like `Terminate`, but runs only while a dependent, a lease, a pool or a call wants it.
    OnDemand,
}

impl Mode {
    /// `"terminate"`, `"pause"` or `"ondemand"`.
    pub const fn as_str(&self) -> &'static str {
        match self {
            Self::Terminate => "terminate",
            Self::Pause => "pause",
            Self::OnDemand => "ondemand",
        }
    }
}

/// One supervised task. [`supervisor_graph!`](crate::supervisor_graph) emits a static for each.
///
/// A worker receives its node, through which it hears of stops and reports on itself. Every method
/// may be called from any task or core, and those that are not `async` from an interrupt too.
///
/// ```
/// use chancery::{State, Supervisor, TaskNode, supervisor_graph};
/// use embassy_time::Timer;
///
/// supervisor_graph! { node STATUS_LED = Terminate, task: blink; }
///
/// async fn blink(node: &'static TaskNode) {
///     while node.until_shutdown(Timer::after_millis(500)).await.is_some() {
///         // Toggle the LED.
///     }
/// }
///
/// # fn main() { chancery_sim::run(async |sim| { let spawner = sim.spawner();
/// Supervisor::new(&GRAPH).start(spawner).await.unwrap();
/// assert_eq!(STATUS_LED.name, "status-led");
/// assert_eq!(STATUS_LED.status().state, State::Running);
/// # }) }
/// ```
pub struct TaskNode {
    /// The static's name in lower case, with `-` for `_`. A pool member's ends in its index.
    pub name: &'static str,
    /// As declared.
    pub mode: Mode,
    pub(crate) id: u8,
    pub(crate) spec: Spec,
    pub(crate) handle: &'static TaskHandle,
    pub(crate) plan: &'static Plan,
}

impl TaskNode {
    #[doc(hidden)]
    pub const fn new(
        name: &'static str,
        mode: Mode,
        (id, spec): (u8, Spec),
        handle: &'static TaskHandle,
        plan: &'static Plan,
    ) -> Self {
        Self {
            name,
            mode,
            id,
            spec,
            handle,
            plan,
        }
    }

    /// Has the reconciler look at what a critical section has just changed.
    #[inline(never)]
    pub(crate) fn notify(&self) {
        // Leaving the inbox takes a critical section too, and the visit comes after that.
        if self.flagged(Flags::QUEUED) {
            return;
        }
        let shared = self.plan.shared;
        if critical_section::with(|_| shared.enqueue(self)) {
            shared.wake_reconciler();
        }
    }

    /// Its state, why it is not running, its restarts and its last fault.
    pub fn status(&self) -> Status {
        let status = self.plan.status(self, Instant::now);
        // A task reports in a critical section, so after this one the caller sees what it had done.
        critical_section::with(|_| status)
    }

    /// Whether its task has begun, and has neither ended nor paused.
    pub fn is_running(&self) -> bool {
        let link = self.handle.link.acquire();
        // A worker that has acknowledged is still cleaning up, unless that was its last word.
        link.is_alive() && !(link.is_acked() && self.is(Traits::TETHERED.union(Traits::PAUSE)))
    }

    /// The nodes that it needs: its `deps:`, with every member of a pool, and its slots' providers.
    pub fn dependencies(&self) -> impl Iterator<Item = &'static Self> + use<> {
        self.plan.some(self.spec.dependencies())
    }

    /// Its place in its pool, from 0. `None` if it is in no pool.
    pub fn pool_index(&self) -> Option<usize> {
        self.is(Traits::MEMBER)
            .then(|| usize::from(self.id - self.spec.clauses.pool.0))
    }

    /// Whether it is declared `disabled` or has been deactivated, and not been activated since.
    pub fn is_disabled(&self) -> bool {
        self.plan.is_disabled(self)
    }

    /// Disables or enables the node, or its whole pool.
    ///
    /// A disabled node is stopped after its dependents, which are held until it is back. No
    /// bring-up starts it. Enabling it lets it run again if it is wanted; unlike `Activate`, that
    /// does not reach its dependencies.
    pub fn set_disabled(&self, disabled: bool) {
        self.plan.set_disabled(self, disabled);
        self.plan.peers(self).for_each(Self::notify);
        self.plan.shared.callers.wake();
    }

    /// Whether it manages itself. See [`set_detached`](Self::set_detached).
    pub fn is_detached(&self) -> bool {
        self.flagged(Flags::DETACHED)
    }

    /// Takes the node out of supervision, or puts it back.
    ///
    /// Nothing starts, stops or times a detached node, and its dependencies may stop under it.
    /// Its dependents are still ordered after its dependencies, and still wait for its run to be
    /// ready. If its worker returns `Err`, or has failed and is not gone yet, it is attached again
    /// and treated like any other failure.
    pub fn set_detached(&self, detached: bool) {
        self.beat();
        self.handle
            .flags
            .modify(Flags::DETACHED, Flags::DETACHED.when(detached));
        self.notify();
    }

    /// Says that the worker is ready for its dependents. With `reports_ready`, they wait for this.
    pub fn set_ready(&self) {
        self.report_up();
        if self.flagged(Flags::NOT_READY) {
            self.unflag_and_tell_watchers(Flags::NOT_READY);
            self.notify();
        }
    }

    /// Stops the node's dependents, and holds them until the next [`set_ready`](Self::set_ready).
    pub fn clear_ready(&self) {
        self.flag(Flags::NOT_READY);
        self.notify();
    }

    /// Has the node's dependents stopped, the node cycled, and the dependents brought back.
    ///
    /// This is [`Supervisor::restart`](crate::Supervisor::restart) for interrupts: it does not
    /// wait, and needs no driver loop. It starts nothing that is disabled or torn down.
    pub fn request_restart(&self) {
        if !self.is_detached() {
            self.flag(Flags::RERUN);
            self.notify();
        }
    }

    /// Whether the worker has said that it has work. A run begins idle.
    pub fn is_busy(&self) -> bool {
        self.flagged(Flags::BUSY)
    }

    /// Tells the node's pool that this member has work.
    pub fn mark_busy(&self) {
        self.set_busy(true);
    }

    /// Tells the node's pool that this member is free.
    pub fn mark_idle(&self) {
        self.set_busy(false);
    }

    #[inline(never)]
    fn set_busy(&self, busy: bool) {
        let before = self
            .handle
            .flags
            .modify(Flags::BUSY, Flags::BUSY.when(busy));
        if before.contains(Flags::BUSY) != busy {
            // The time that a shrink allows runs only while the member is idle.
            if self.handle.link.get().asked_to_stop() {
                self.notify();
            }
            crate::request_scale();
        }
    }

    /// Records which task runs this node, and with `metadata-names` gives the task its name.
    ///
    /// The graph does this for every task that it spawns. Call it for a task that a closure or the
    /// application spawns, so that tracing counts it and so that it can call `teardown`.
    pub fn adopt<S>(&self, token: &SpawnToken<S>) {
        self.set_task_id(token.id());
        #[cfg(feature = "metadata-names")]
        self.stamp_name(token);
    }

    /// Gives a task this node's name in its embassy metadata.
    #[cfg(feature = "metadata-names")]
    pub fn stamp_name<S>(&self, token: &SpawnToken<S>) {
        token.metadata().set_name(self.name);
    }

    /// Like [`adopt`](Self::adopt), given only the task's id.
    pub fn set_task_id(&self, id: u32) {
        if let Some(tether) = self.tether() {
            tether.task_id.set(id);
        }
        #[cfg(feature = "trace")]
        crate::trace::index_task(self, id);
    }

    /// Whether the node has a run, in the task with this id.
    #[inline(always)]
    pub(crate) fn runs_in(&self, graph: u32, task: u32) -> bool {
        match Traits::TETHERED
            .any_in(graph)
            .then(|| self.tether())
            .flatten()
        {
            // Its storage may hold another task once it has acknowledged.
            Some(tether) => {
                // 0 is an unknown task here, and also what a waker with no data gives.
                task != 0
                    && tether.task_id.get() == task
                    && self.phase() != Phase::Stopped
                    && self.handle.link.get().is_alive()
            }
            None => self.shell_id() == Some(task),
        }
    }

    #[inline]
    pub(crate) fn is_leased(&self) -> bool {
        self.leases().is_some_and(|leases| leases.count.get() != 0)
    }
}

impl Plan {
    /// The node that runs in the task with this id.
    #[inline(never)]
    pub(crate) fn caller(&self, task: u32) -> Option<&'static TaskNode> {
        self.all().find(|node| node.runs_in(Traits::ANY, task))
    }
}

impl fmt::Debug for TaskNode {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("TaskNode")
            .field("name", &self.name)
            .field("mode", &self.mode)
            .finish_non_exhaustive()
    }
}

#[cfg(feature = "defmt")]
impl defmt::Format for TaskNode {
    fn format(&self, formatter: defmt::Formatter<'_>) {
        defmt::write!(formatter, "{=str}", self.name);
    }
}

/// A node equals only itself.
impl PartialEq for TaskNode {
    fn eq(&self, other: &Self) -> bool {
        core::ptr::eq(self.handle, other.handle)
    }
}

impl Eq for TaskNode {}
