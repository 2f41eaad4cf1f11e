//! Pools of identical nodes that grow and shrink with load.

mod driver;
mod policy;
mod queue;

use embassy_time::Instant;

pub(crate) use self::driver::{Driver, consult};
pub use self::driver::{PoolState, wait_scale};
pub use self::policy::{DeferredShrink, FixedSize, PoolStats, ScaleAction, ScalingPolicy};
pub use self::queue::WorkQueue;
use crate::TaskNode;
use crate::engine::{Phase, Wish};
use crate::handle::Flags;
use crate::plan::{Goal, Traits};

/// The one change that a pool wants now.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum PoolAction {
    /// Nothing.
    None,
    /// Start this member.
    Start(&'static TaskNode),
    /// Stop this member.
    Stop(&'static TaskNode),
}

/// A pool, whatever its policy. It only decides;
/// [`Supervisor::run_pools`](crate::Supervisor::run_pools) acts.
pub trait Pool: Sync {
    /// Consults the policy, and picks the member to start or stop.
    fn evaluate(&self, now: Instant) -> PoolAction;

    /// When to evaluate again, even if nothing changes.
    fn deferred_until(&self) -> Option<Instant>;

    /// The members, by index.
    fn members(&self) -> &'static [&'static TaskNode];
}

/// The `NAME_POOL` that a `pool` item emits.
///
/// Its first `min` members are kept up. Growth starts the lowest of the others that is stopped, and
/// a shrink stops the highest of them that is idle. Whatever the policy says, it stays within its
/// bounds, and grows while jobs wait in a [`WorkQueue`] with no member idle. Members beyond
/// `min` that are not `OnDemand` start at every bring-up, and may then be shed.
///
/// ```
/// use chancery::{DeferredShrink, Supervisor, TaskNode, supervisor_graph};
/// use embassy_time::Duration;
///
/// supervisor_graph! {
///     pool HTTP = [Terminate, OnDemand, OnDemand], task: serve,
///         policy: DeferredShrink::new(Duration::from_secs(5)), min: 1, max: 3;
/// }
/// # async fn serve(node: &'static TaskNode) { node.wait_shutdown().await }
///
/// # fn main() { chancery_sim::run(async |sim| { let spawner = sim.spawner();
/// # sim.spawn(async move { Supervisor::new(&GRAPH).run(spawner).await });
/// # sim.settle().await;
/// HTTP[0].mark_busy();
/// # sim.settle().await;
/// assert_eq!(HTTP_POOL.stats().running, 2);
/// # }) }
/// ```
pub struct ElasticPool<P> {
    /// The members, by index.
    pub nodes: &'static [&'static TaskNode],
    /// How many members are always kept up.
    pub min: u8,
    /// The most members that growth goes to.
    pub max: u8,
    /// Decides when to grow and shrink.
    pub policy: P,
}

impl<P> ElasticPool<P> {
    /// The pool's load, as its policy sees it.
    pub fn stats(&self) -> PoolStats {
        Census::take(self.nodes, self.min, self.max).stats
    }
}

impl<P: ScalingPolicy + Sync> Pool for ElasticPool<P> {
    fn evaluate(&self, now: Instant) -> PoolAction {
        if !is_open(self.nodes) {
            return PoolAction::None;
        }
        let census = Census::take(self.nodes, self.min, self.max);
        census.carry_out(self.policy.decide(census.stats, now))
    }

    fn deferred_until(&self) -> Option<Instant> {
        // A backlog rules a shrink out, and its end has the pool consulted again.
        self.policy
            .deferred_until()
            .filter(|_| is_open(self.nodes) && !has_backlog(self.nodes))
    }

    fn members(&self) -> &'static [&'static TaskNode] {
        self.nodes
    }
}

/// Whether the pool may scale: it is awake, enabled, and in the present profile.
#[inline(never)]
fn is_open(members: &[&'static TaskNode]) -> bool {
    members.first().is_some_and(|first| {
        first.plan.shared.goal.get() != Goal::ASLEEP
            && !first.is_disabled()
            && members.iter().any(|member| member.wish() >= Wish::STANDBY)
    })
}

fn has_backlog(members: &[&'static TaskNode]) -> bool {
    members
        .first()
        .and_then(|first| first.pool_state())
        .is_some_and(PoolState::has_backlog)
}

/// One look at a pool's members.
struct Census {
    stats: PoolStats,
    backlog: bool,
    /// The member that growth would start, if the pool may grow.
    next: Option<&'static TaskNode>,
    /// The member that a shrink would stop, if the pool may shrink.
    surplus: Option<&'static TaskNode>,
}

impl Census {
    #[inline(never)]
    fn take(members: &[&'static TaskNode], min: u8, max: u8) -> Self {
        let (mut next, mut surplus) = (None, None);
        let (mut running, mut busy) = (0_usize, 0_usize);
        // Members that are stopping or backing off count against `max`, but can take no work.
        let mut unfit = 0;
        for &member in members {
            let handle = member.handle;
            let (wish, phase) = (handle.intent.get().wish(), handle.phase.get());
            let flags = handle.flags.get();
            let scalable = || member.is(Traits::SPARE) && !flags.contains(Flags::DETACHED);
            if wish == Wish::ON && !phase.is_faulty() && !phase.is_finished() {
                running += 1;
                if flags.contains(Flags::BUSY) {
                    busy += 1;
                } else if scalable() {
                    surplus = Some(member);
                }
            } else if phase > Phase::Paused {
                unfit +=
                    usize::from(wish == Wish::ON && phase != Phase::Failed || phase.is_active());
            } else if next.is_none() && wish == Wish::STANDBY && scalable() {
                next = Some(member);
            }
        }
        let narrow = |count: usize| count.min(u8::MAX.into()) as u8;
        Self {
            stats: PoolStats {
                running: narrow(running),
                busy: narrow(busy),
                min,
                max,
            },
            backlog: has_backlog(members),
            next: next.filter(|_| running + unfit < max.into()),
            surplus: surplus.filter(|_| running > min.into()),
        }
    }

    fn carry_out(&self, action: ScaleAction) -> PoolAction {
        match action {
            _ if self.backlog && self.stats.idle() == 0 => self.next.map(PoolAction::Start),
            ScaleAction::Grow => self.next.map(PoolAction::Start),
            ScaleAction::Shrink if !self.backlog => self.surplus.map(PoolAction::Stop),
            _ => None,
        }
        .unwrap_or(PoolAction::None)
    }
}

impl TaskNode {
    #[inline]
    fn pool_state(&self) -> Option<&'static PoolState> {
        self.spec.clauses.wiring?.pool
    }
}
