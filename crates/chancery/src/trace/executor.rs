//! Each executor's counters, and the poll that it is in.

use core::cell::Cell;

use critical_section::{CriticalSection, Mutex};
use embassy_time::{Duration, Instant};

use super::index::{self, Polls};
use crate::cell::{Byte, Guarded, Word, packed_enum};
use crate::{TaskHandle, TaskNode};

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
        Unknown,
        BetweenPolls,
        Polling,
        Idle,
    }
}

/// One executor. Written in critical sections, but for `passes` and at the end of a pass.
struct Lane {
    /// 0 while unused.
    id: Word,
    activity: Byte<Activity>,
    /// When the activity began.
    since: Mutex<Cell<u32>>,
    idle_ticks: Mutex<Cell<u32>>,
    node: Guarded<&'static TaskHandle>,
    polls: Mutex<Cell<Polls>>,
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
        since: Mutex::new(Cell::new(0)),
        idle_ticks: Mutex::new(Cell::new(0)),
        node: Guarded::new(),
        polls: Mutex::new(Cell::new(Polls::NONE)),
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
    let [first, rest @ ..] = &LANES;
    // Most programs have one executor, which this spares the set-up of a loop.
    if first.id.get() == executor {
        return Some(first);
    }
    rest.iter().find(|lane| lane.id.get() == executor)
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
#[inline(never)]
pub fn on_executor_idle(executor: u32) {
    if let Some(lane) = lane(executor)
        && lane.activity.get() != Activity::Idle
    {
        critical_section::with(|section| {
            lane.since.borrow(section).set(now());
            lane.activity.set(Activity::Idle);
        });
    }
}

/// [`on_executor_idle`] as embassy calls it, straight after the last poll of the pass.
///
/// That poll's end then serves as the time, since reading the clock is the dearest step.
#[cfg(feature = "trace-hooks")]
#[inline(always)]
pub(super) fn on_pass_end(executor: u32) {
    match known(executor) {
        Some(lane) if lane.activity.get() == Activity::BetweenPolls => {
            lane.activity.set(Activity::Idle);
        }
        _ => on_executor_idle(executor),
    }
}

/// Records that an executor begins to poll a task.
#[inline]
pub fn on_task_exec_begin(executor: u32, task: u32) {
    let Some(lane) = lane(executor) else { return };
    let innermost = innermost();
    critical_section::with(|section| {
        let (now, since) = (now(), lane.since.borrow(section));
        if lane.activity.get() == Activity::Idle {
            let idle_ticks = lane.idle_ticks.borrow(section);
            idle_ticks.update(|ticks| ticks.wrapping_add(now.wrapping_sub(since.get())));
        }
        lane.activity.set(Activity::Polling);
        since.set(now);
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
        let now = now();
        let elapsed = now.wrapping_sub(lane.since.borrow(section).replace(now));
        let own = lane.own_share(elapsed);
        if let Some(innermost) = innermost {
            let preempted = lane.preempted.cell(section).take();
            innermost.cell(section).set(preempted);
            preempted.inspect(|preempted| preempted.stolen.add(elapsed as i32));
        }
        lane.activity.set(Activity::BetweenPolls);
        lane.polls
            .borrow(section)
            .update(|polls| polls.and_one_of(own));
        if let Some(TaskHandle { trace, .. }) = lane.node.cell(section).get() {
            trace.record_poll(section, own);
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

    /// The node that is being polled, the ticks since that began, and the poll's own part of them.
    fn present_poll(&self) -> Option<(&'static TaskNode, u32, u32)> {
        let (handle, elapsed, own) = critical_section::with(|section| {
            let elapsed = self.ticks_in(section, Activity::Polling)?;
            let own = open_ticks(section, self);
            Some((self.node.cell(section).get()?, elapsed, own))
        })?;
        Some((index::node_of(handle)?, elapsed, own))
    }

    /// For how long the lane has been at `activity`, if it is.
    fn ticks_in(&self, section: CriticalSection<'_>, activity: Activity) -> Option<u32> {
        (self.activity.get() == activity)
            .then(|| now().wrapping_sub(self.since.borrow(section).get()))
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
            .borrow(section)
            .get()
            .wrapping_add(lane.ticks_in(section, Activity::Idle).unwrap_or(0)),
        exec_ticks: lane.polls.borrow(section).get().ticks,
        polls: lane.polls.borrow(section).get().count,
        passes: lane.passes.get(),
    }))
}

/// [`ExecutorStats::idle_ticks`], or 0 for an executor that has not been seen.
pub fn executor_idle_ticks(executor: u32) -> u32 {
    executor_stats(executor).map_or(0, |stats| stats.idle_ticks)
}

/// The node that an executor is polling, and for how many ticks it has been.
pub fn current_task(executor: u32) -> Option<(&'static TaskNode, u32)> {
    let (node, elapsed, _) = known(executor)?.present_poll()?;
    Some((node, elapsed))
}

/// [`current_task`], if the poll has lasted at least `threshold_ticks`.
pub fn stalled_task(executor: u32, threshold_ticks: u32) -> Option<(&'static TaskNode, u32)> {
    current_task(executor).filter(|&(_, ticks)| ticks >= threshold_ticks)
}

/// The node, on any executor, whose present poll has lasted at least `threshold`.
///
/// Call it from a higher tier, another core or an interrupt. Of several, it gives the one that began
/// last, which has preempted the others if they share a core. With `trace-nested`, time that a poll
/// lost to higher tiers does not count. For a poll that has already returned, see
/// [`TaskNode::max_poll_ticks`].
pub fn blocking_node(threshold: Duration) -> Option<Stall> {
    let stalls = LANES.iter().filter_map(|lane| {
        let (node, elapsed, own) = lane.present_poll()?;
        let stall = Stall {
            node,
            executor: lane.id.get(),
            duration: Duration::from_ticks(own.into()),
        };
        (stall.duration >= threshold).then_some((elapsed, stall))
    });
    Some(stalls.min_by_key(|&(elapsed, _)| elapsed)?.1)
}

/// An executor's ticks in polls, the present one included.
pub(super) fn busy_ticks(executor: u32) -> u32 {
    let Some(lane) = known(executor) else {
        return 0;
    };
    critical_section::with(|section| {
        lane.polls
            .borrow(section)
            .get()
            .ticks
            .wrapping_add(open_ticks(section, lane))
    })
}

/// A node's ticks in polls, the present one included.
pub(super) fn node_ticks(node: &TaskNode) -> u32 {
    critical_section::with(|section| {
        let polling = LANES.iter().filter(|lane| {
            let polled = lane.node.cell(section).get();
            polled.is_some_and(|handle| core::ptr::eq(handle, node.handle))
        });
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
