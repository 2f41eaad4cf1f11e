//! Each executor's counters, and the poll that it is in.

use critical_section::CriticalSection;
use embassy_time::{Duration, Instant};

use super::index;
use crate::TaskNode;
use crate::cell::{Byte, Guarded, Word, packed_enum};

/// How many executors are counted. Polls on any further one are not recorded.
pub const MAX_EXECUTORS: usize = 8;

/// How many cores `trace-nested` tells apart. On any further one, preemption is not subtracted.
pub const MAX_CORES: usize = 4;

/// An executor's counters, which wrap.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct ExecutorStats {
    /// Ticks from the end of a pass until the next poll of a task, up to now.
    pub idle_ticks: u32,
    /// Ticks in finished polls, of nodes and of other tasks.
    pub exec_ticks: u32,
    /// Polls of tasks.
    pub polls: u32,
    /// Passes over the run queue.
    pub passes: u32,
}

/// A poll that has gone on too long, from [`blocking_node`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stall {
    /// The node that is being polled.
    pub node: &'static TaskNode,
    /// The id of the executor that it blocks.
    pub executor: u32,
    /// For how long, so far.
    pub duration: Duration,
}

packed_enum! {
    enum Activity {
        BetweenPolls,
        Polling,
        Idle,
    }
}

/// One executor. Written in critical sections, but for `passes`.
struct Lane {
    /// 0 while unused.
    id: Word,
    activity: Byte<Activity>,
    /// When the activity began.
    since: Word,
    node: Guarded<&'static TaskNode>,
    idle_ticks: Word,
    exec_ticks: Word,
    polls: Word,
    passes: Word,
    /// Ticks of this poll that went to higher tiers.
    stolen: Word,
    /// The lane whose poll this one's has preempted.
    preempted: Guarded<&'static Lane>,
}

static LANES: [Lane; MAX_EXECUTORS] = [const {
    Lane {
        id: Word::new(),
        activity: Byte::new(),
        since: Word::new(),
        node: Guarded::new(),
        idle_ticks: Word::new(),
        exec_ticks: Word::new(),
        polls: Word::new(),
        passes: Word::new(),
        stolen: Word::new(),
        preempted: Guarded::new(),
    }
}; MAX_EXECUTORS];

const NESTED: bool = cfg!(feature = "trace-nested");

/// The innermost poll on each core.
static INNERMOST: [Guarded<&'static Lane>; MAX_CORES] = [const { Guarded::new() }; MAX_CORES];

static CORE_ID: Guarded<fn() -> usize> = Guarded::new();

/// Says how to tell the cores apart, counting from 0. On several cores, `trace-nested` needs this.
pub fn set_core_id_fn(core_id: fn() -> usize) {
    CORE_ID.replace(Some(core_id));
}

#[inline(always)]
fn innermost() -> Option<&'static Guarded<&'static Lane>> {
    NESTED.then(|| INNERMOST.get(CORE_ID.get().map_or(0, |core_id| core_id())))?
}

#[inline(always)]
fn now() -> u32 {
    Instant::now().as_ticks() as u32
}

#[inline(always)]
fn known(executor: u32) -> Option<&'static Lane> {
    LANES.iter().find(|lane| lane.id.get() == executor)
}

#[inline(always)]
fn lane(executor: u32) -> Option<&'static Lane> {
    known(executor).or_else(|| claim(executor))
}

#[cold]
fn claim(executor: u32) -> Option<&'static Lane> {
    critical_section::with(|_| {
        known(executor)
            .or_else(|| known(0))
            .inspect(|lane| lane.id.set(executor))
    })
}

/// Records that an executor begins a pass.
#[inline]
pub fn on_poll_start(executor: u32) {
    if let Some(lane) = lane(executor) {
        lane.passes.add(1);
    }
}

/// Records that an executor has ended a pass.
#[inline]
pub fn on_executor_idle(executor: u32) {
    if let Some(lane) = lane(executor)
        && lane.activity.get() != Activity::Idle
    {
        // A reader that comes in between finds a lane that is not idle yet.
        lane.since.set(now());
        lane.activity.publish(Activity::Idle);
    }
}

/// Records that an executor begins to poll a task.
#[inline]
pub fn on_task_exec_begin(executor: u32, task: u32) {
    let Some(lane) = lane(executor) else { return };
    let innermost = innermost();
    critical_section::with(|section| {
        let now = now();
        if lane.activity.get() == Activity::Idle {
            lane.idle_ticks
                .add(now.wrapping_sub(lane.since.get()) as i32);
        }
        lane.activity.set(Activity::Polling);
        lane.since.set(now);
        lane.node.cell(section).set(index::find(section, task));
        if let Some(innermost) = innermost {
            lane.stolen.set(0);
            let preempted = innermost.cell(section).replace(Some(lane));
            lane.preempted
                .cell(section)
                .set(preempted.filter(|&other| !core::ptr::eq(other, lane)));
        }
    });
}

/// Records that an executor's poll of a task has returned.
#[inline]
pub fn on_task_exec_end(executor: u32, _task: u32) {
    let Some(lane) = known(executor).filter(|lane| lane.activity.get() == Activity::Polling) else {
        return;
    };
    let innermost = innermost();
    critical_section::with(|section| {
        let elapsed = now().wrapping_sub(lane.since.get());
        let own = lane.own_share(elapsed);
        if let Some(innermost) = innermost {
            let preempted = lane.preempted.cell(section).take();
            innermost.cell(section).set(preempted);
            preempted.inspect(|preempted| preempted.stolen.add(elapsed as i32));
        }
        lane.activity.set(Activity::BetweenPolls);
        lane.exec_ticks.add(own as i32);
        lane.polls.add(1);
        if let Some(node) = lane.node.cell(section).get() {
            let trace = &node.handle.trace;
            trace.exec_ticks.add(own as i32);
            trace.polls.add(1);
            trace
                .max_poll_ticks
                .set(trace.max_poll_ticks.get().max(own));
        }
    });
}

impl Lane {
    #[inline(always)]
    fn own_share(&self, elapsed: u32) -> u32 {
        if NESTED {
            elapsed.saturating_sub(self.stolen.get())
        } else {
            elapsed
        }
    }

    /// For how long the lane has been at `activity`, if it is.
    fn ticks_in(&self, _: CriticalSection<'_>, activity: Activity) -> Option<u32> {
        (self.activity.acquire() == activity).then(|| now().wrapping_sub(self.since.get()))
    }
}

/// The ids of the executors seen so far, then zeroes.
pub fn executors() -> [u32; MAX_EXECUTORS] {
    core::array::from_fn(|index| LANES[index].id.get())
}

/// An executor's counters, if it has been seen.
pub fn executor_stats(executor: u32) -> Option<ExecutorStats> {
    let lane = known(executor).filter(|_| executor != 0)?;
    Some(critical_section::with(|section| ExecutorStats {
        idle_ticks: lane
            .idle_ticks
            .get()
            .wrapping_add(lane.ticks_in(section, Activity::Idle).unwrap_or(0)),
        exec_ticks: lane.exec_ticks.get(),
        polls: lane.polls.get(),
        passes: lane.passes.get(),
    }))
}

/// [`ExecutorStats::idle_ticks`], or 0 for an executor that has not been seen.
pub fn executor_idle_ticks(executor: u32) -> u32 {
    executor_stats(executor).map_or(0, |stats| stats.idle_ticks)
}

/// The node that an executor is polling, and for how many ticks it has been.
pub fn current_task(executor: u32) -> Option<(&'static TaskNode, u32)> {
    let lane = known(executor)?;
    critical_section::with(|section| {
        lane.node
            .cell(section)
            .get()
            .zip(lane.ticks_in(section, Activity::Polling))
    })
}

/// [`current_task`], if the poll has lasted at least `threshold_ticks`.
pub fn stalled_task(executor: u32, threshold_ticks: u32) -> Option<(&'static TaskNode, u32)> {
    current_task(executor).filter(|&(_, ticks)| ticks >= threshold_ticks)
}

/// The node, on any executor, whose present poll has lasted at least `threshold`.
///
/// Call it from a higher tier, another core or an interrupt. Of several, it gives the one that began
/// last, which has preempted the others if they share a core. For a poll that has already returned,
/// see [`TaskNode::max_poll_ticks`].
pub fn blocking_node(threshold: Duration) -> Option<Stall> {
    let threshold = u32::try_from(threshold.as_ticks()).ok()?;
    let stalls = executors().into_iter().filter_map(|executor| {
        let (node, ticks) = stalled_task(executor, threshold)?;
        Some(Stall {
            node,
            executor,
            duration: Duration::from_ticks(ticks.into()),
        })
    });
    stalls.min_by_key(|stall| stall.duration)
}

/// An executor's ticks in polls, the present one included.
pub(super) fn busy_ticks(executor: u32) -> u32 {
    let Some(lane) = known(executor) else {
        return 0;
    };
    critical_section::with(|section| {
        lane.exec_ticks
            .get()
            .wrapping_add(open_ticks(section, lane))
    })
}

/// A node's ticks in polls, the present one included.
pub(super) fn node_ticks(node: &TaskNode) -> u32 {
    critical_section::with(|section| {
        let polling = LANES
            .iter()
            .filter(|lane| lane.node.cell(section).get() == Some(node));
        polling.fold(node.exec_ticks(), |ticks, lane| {
            ticks.wrapping_add(open_ticks(section, lane))
        })
    })
}

fn open_ticks(section: CriticalSection<'_>, lane: &Lane) -> u32 {
    let elapsed = |lane: &Lane| lane.ticks_in(section, Activity::Polling).unwrap_or(0);
    // A poll that preempts this one right now has not been subtracted yet.
    let preempts = |other: &&Lane| {
        other
            .preempted
            .cell(section)
            .get()
            .is_some_and(|it| core::ptr::eq(it, lane))
    };
    lane.own_share(elapsed(lane))
        .saturating_sub(LANES.iter().find(preempts).map_or(0, elapsed))
}
