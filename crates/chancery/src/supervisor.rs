//! The calls that drive a graph.

use core::future::poll_fn;

use embassy_executor::{SpawnError, Spawner};

use crate::call::{Call, Request};
use crate::engine::{Blame, Phase, Sweep, Verb};
use crate::exit::Never;
use crate::plan::{GraphFlags, Plan};
use crate::run::Run;
use crate::{Fault, Graph, Profile, TaskNode};

/// Drives a [`Graph`].
///
/// A call records what is wanted, in its first poll, and then waits while the graph's own task does
/// the work. So any call may be dropped at any time, repeated, or made from several tasks, tiers
/// and cores at once: the newest intent wins. All state is in the graph, so any number of
/// `Supervisor` values can serve one.
///
/// A call that can fail has a `try_` twin, which returns a [`Fault`]. The plain one ignores being
/// overtaken, and otherwise returns `SpawnError::Busy` or, if it returns nothing, is fatal.
///
/// ```
/// use chancery::{Supervisor, TaskNode, supervisor_graph};
///
/// supervisor_graph! {
///     node NET = Terminate, task: serve;
///     node APP = Terminate, deps: [NET], task: serve;
/// }
///
/// async fn serve(node: &'static TaskNode) {
///     node.wait_shutdown().await;
/// }
///
/// # fn main() { chancery_sim::run(async |sim| { let spawner = sim.spawner();
/// let supervisor = Supervisor::new(&GRAPH);
/// supervisor.start(spawner).await.unwrap();
/// assert!(APP.is_running());
///
/// supervisor.teardown().await;
/// assert!(!NET.is_running());
/// # }) }
/// ```
#[derive(Clone, Copy)]
pub struct Supervisor<const N: usize> {
    pub(crate) plan: &'static Plan,
    #[cfg(feature = "pool")]
    pub(crate) pools: &'static [&'static dyn crate::Pool],
}

impl<const N: usize> Supervisor<N> {
    /// Does no work, and cannot fail.
    #[inline(always)]
    pub const fn new(graph: &'static Graph<N>) -> Self {
        Self {
            plan: graph.plan,
            #[cfg(feature = "pool")]
            pools: graph.pools,
        }
    }

    /// Names the graph's default executor without starting anything.
    ///
    /// Every call that takes a `Spawner` does this, and only the first counts. It is needed only
    /// to boot straight into a profile with [`enter`](Self::enter).
    pub fn attach(&self, spawner: Spawner) {
        self.plan.attach(spawner);
    }

    /// Starts the graph, then serves control requests and scales the pools for ever: the output is `!`.
    ///
    /// A failure to start is fatal here, unless the node restarts or is `optional`.
    pub fn run(&self, spawner: Spawner) -> impl Future<Output = Never> {
        self.attach(spawner);
        Run::new(self)
    }

    /// Wants every `Terminate` and `Pause` node that is not disabled, and each pool's `min`.
    ///
    /// Returns when each is up, finished, held or has failed once. Nothing is rolled back after a
    /// failure, and a second call retries what failed.
    #[inline(always)]
    pub fn start(&self, spawner: Spawner) -> impl Future<Output = Result<(), SpawnError>> + use<N> {
        spawning(Call::sweeping(self.plan, Sweep::Start), spawner, or_busy)
    }

    /// [`start`](Self::start), with the node and the cause of a failure.
    pub fn try_start(&self, spawner: Spawner) -> impl Future<Output = Result<(), Fault>> + use<N> {
        spawning(Call::sweeping(self.plan, Sweep::Start), spawner, or_fault)
    }

    /// Stops every node after its dependents, and keeps them all down until the next bring-up.
    ///
    /// A node that awaits this call is spared, as if detached. A node that does not stop in time
    /// keeps its dependencies up, and is fatal once everything else has stopped.
    #[inline(always)]
    pub fn teardown(&self) -> impl Future<Output = ()> + Send + use<N> {
        finishing(Call::sweeping(self.plan, Sweep::Teardown), Plan::insist)
    }

    /// [`teardown`](Self::teardown), returning the fault of a stuck node.
    pub fn try_teardown(&self) -> impl Future<Output = Result<(), Fault>> + Send + use<N> {
        finishing(Call::sweeping(self.plan, Sweep::Teardown), or_fault)
    }

    /// The half of [`start`](Self::start) that leaves `Pause` nodes alone.
    ///
    /// A node that depends on one waits for [`resume_pausable`](Self::resume_pausable), without
    /// failing this call.
    #[inline(always)]
    pub fn respawn_terminate(
        &self,
        spawner: Spawner,
    ) -> impl Future<Output = Result<(), SpawnError>> + use<N> {
        spawning(
            Call::sweeping(self.plan, Sweep::RespawnTerminate),
            spawner,
            or_busy,
        )
    }

    /// [`respawn_terminate`](Self::respawn_terminate), with the node and the cause of a failure.
    pub fn try_respawn_terminate(
        &self,
        spawner: Spawner,
    ) -> impl Future<Output = Result<(), Fault>> + use<N> {
        spawning(
            Call::sweeping(self.plan, Sweep::RespawnTerminate),
            spawner,
            or_fault,
        )
    }

    /// The half of [`start`](Self::start) that wants the `Pause` nodes. It does not wait.
    pub fn resume_pausable(&self) {
        self.plan
            .shared
            .flags
            .modify(GraphFlags::empty(), GraphFlags::RESUME_PAUSABLE);
        self.plan.shared.wake_reconciler();
    }

    /// Enables and starts a node and its dependencies, even while the graph is torn down.
    ///
    /// Returns once they, and the dependents that were held for them, are up. It is an error if
    /// the node itself is not, even where its restart policy will try again.
    pub fn start_node(
        &self,
        node: &'static TaskNode,
        spawner: Spawner,
    ) -> impl Future<Output = Result<(), SpawnError>> + use<N> {
        spawning(Call::on(node, Verb::Start), spawner, or_busy)
    }

    /// [`start_node`](Self::start_node), with the node and the cause of a failure.
    pub fn try_start_node(
        &self,
        node: &'static TaskNode,
        spawner: Spawner,
    ) -> impl Future<Output = Result<(), Fault>> + use<N> {
        spawning(Call::on(node, Verb::Start), spawner, or_fault)
    }

    /// Stops a node after its dependents, which are held until it is started again.
    ///
    /// The node is not disabled: the next bring-up starts it. One that does not stop in time is
    /// fatal.
    pub fn stop_node(&self, node: &'static TaskNode) -> impl Future<Output = ()> + Send + use<N> {
        finishing(Call::on(node, Verb::Stop), Plan::insist)
    }

    /// [`stop_node`](Self::stop_node), returning the fault of a stuck node.
    pub fn try_stop_node(
        &self,
        node: &'static TaskNode,
    ) -> impl Future<Output = Result<(), Fault>> + Send + use<N> {
        finishing(Call::on(node, Verb::Stop), or_fault)
    }

    /// Stops a node's dependents, cycles the node, and brings them back.
    ///
    /// It starts nothing that is disabled or torn down. A failure to start stays in the node's
    /// status; a node that does not stop in time is fatal.
    pub fn restart(&self, node: &'static TaskNode) -> impl Future<Output = ()> + Send + use<N> {
        finishing(Call::on(node, Verb::Restart), Plan::insist_on_stops)
    }

    /// [`restart`](Self::restart), returning whatever keeps the node from being up again.
    pub fn try_restart(
        &self,
        node: &'static TaskNode,
    ) -> impl Future<Output = Result<(), Fault>> + Send + use<N> {
        finishing(Call::on(node, Verb::Restart), or_fault)
    }

    /// Runs exactly a profile's nodes and what they need, leaving alone those that already run.
    ///
    /// It is a bring-up, so it also ends a teardown. Disabled nodes stay down, and leases stay
    /// good. Any failure that [`start`](Self::start) would return is fatal, and so is entering a
    /// profile before the graph has a spawner: see [`attach`](Self::attach).
    pub fn enter(&self, profile: &'static Profile) -> impl Future<Output = ()> + Send + use<N> {
        finishing(profile.entering(), Plan::insist)
    }

    /// [`enter`](Self::enter), returning the fault.
    pub fn try_enter(
        &self,
        profile: &'static Profile,
    ) -> impl Future<Output = Result<(), Fault>> + Send + use<N> {
        finishing(profile.entering(), or_fault)
    }
}

/// Awaits a call, and turns its result into what the caller gets.
#[inline(always)]
fn finishing<R: Request, T>(
    mut call: Call<R>,
    finish: impl Fn(&'static Plan, Result<(), Blame>) -> T,
) -> impl Future<Output = T> {
    poll_fn(move |context| {
        call.poll_outcome(context.waker())
            .map(|result| finish(call.plan(), result))
    })
}

/// [`finishing`], for a call that may be the first to give the graph a spawner.
#[inline(always)]
pub(crate) fn spawning<R: Request, T>(
    call: Call<R>,
    spawner: Spawner,
    finish: impl Fn(&'static Plan, Result<(), Blame>) -> T,
) -> impl Future<Output = T> {
    call.plan().attach(spawner);
    finishing(call, finish)
}

#[inline(always)]
fn or_busy(_: &'static Plan, result: Result<(), Blame>) -> Result<(), SpawnError> {
    match result {
        Err(blame) if !blame.code.is_benign() => Err(SpawnError::Busy),
        _ => Ok(()),
    }
}

pub(crate) fn or_fault(plan: &'static Plan, result: Result<(), Blame>) -> Result<(), Fault> {
    result.map_err(|blame| plan.fault(blame))
}

impl Plan {
    #[inline(never)]
    pub(crate) fn attach(&'static self, spawner: Spawner) {
        let flags = &self.shared.flags;
        if !flags.get().contains(GraphFlags::ATTACHED)
            && !flags
                .modify(GraphFlags::empty(), GraphFlags::ATTACHED)
                .contains(GraphFlags::ATTACHED)
        {
            #[cfg(feature = "trace")]
            crate::trace::register_plan(self);
            // This is the only time, so the storage is free.
            let _ = (self.spawn_reconciler)(spawner);
        }
    }

    /// For a call that has no way to return a fault.
    #[inline(always)]
    pub(crate) fn insist(&'static self, result: Result<(), Blame>) {
        if let Err(blame) = result
            && !blame.code.is_benign()
        {
            self.fatal(blame);
        }
    }

    /// [`Self::insist`], where a failure to start need only be recorded.
    pub(crate) fn insist_on_stops(&'static self, result: Result<(), Blame>) {
        if result.is_err_and(|blame| self.node(blame.id).phase() == Phase::Stuck) {
            self.insist(result);
        }
    }
}
