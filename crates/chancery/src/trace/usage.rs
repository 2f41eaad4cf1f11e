//! Shares of the CPU over an interval.

use embassy_time::{Duration, Instant};

use super::executor::{MAX_EXECUTORS, busy_ticks, executors, node_ticks};
use crate::text::{Sentence, Word, describe};
use crate::{Graph, TaskNode};

/// A part of one core's time. It prints as, for example, `30.0%`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Share(u16);

impl Share {
    /// In thousandths, from 0 to 1,000.
    pub const fn permille(self) -> u16 {
        self.0
    }

    /// In hundredths, rounded.
    pub const fn percent(self) -> u8 {
        ((self.0 + 5) / 10) as u8
    }
}

describe!(Share, |share| [
    Sentence::new("", Word::Number((share.0 / 10).into()), "."),
    Sentence::new("", Word::Number((share.0 % 10).into()), "%"),
]);

/// A graph's and the executors' counters at one moment.
///
/// ```
/// # use chancery::{TaskNode, supervisor_graph};
/// # use embassy_time::Timer;
/// use chancery::trace::Snapshot;
/// # async fn serve(node: &'static TaskNode) { node.wait_shutdown().await }
/// # supervisor_graph! { node APP = Terminate, task: serve; }
///
/// # fn main() { chancery_sim::run(async |_| {
/// let earlier = Snapshot::take(&GRAPH);
/// Timer::after_secs(1).await;
/// let usage = Snapshot::take(&GRAPH).since(&earlier).unwrap();
/// for (node, share) in usage.nodes() {
///     println!("{} {share}", node.name);
/// }
/// # assert_eq!(usage.node(&APP).unwrap().permille(), 0);
/// # }) }
/// ```
#[derive(Clone)]
pub struct Snapshot<const N: usize> {
    at: Instant,
    nodes: &'static [Option<&'static TaskNode>; N],
    node_ticks: [u32; N],
    executor_ticks: [u32; MAX_EXECUTORS],
}

impl<const N: usize> Snapshot<N> {
    /// Reads the counters. Polls that are in progress count up to now.
    pub fn take(graph: &Graph<N>) -> Self {
        Self {
            at: Instant::now(),
            nodes: graph.nodes,
            node_ticks: graph.nodes.map(|node| node.map_or(0, node_ticks)),
            executor_ticks: executors().map(busy_ticks),
        }
    }

    /// What was used between `earlier` and this snapshot, whether or not a counter wrapped.
    ///
    /// `None` if `earlier` is of another graph or is not earlier, or if the two are 2³² ticks or
    /// more apart (71 minutes at 1 MHz), when a counter could have wrapped twice.
    pub fn since(&self, earlier: &Self) -> Option<Usage<N>> {
        let interval = self.at.checked_duration_since(earlier.at)?;
        let ticks = u64::from(
            u32::try_from(interval.as_ticks())
                .ok()
                .filter(|&ticks| ticks != 0)?,
        );
        let share = |now: u32, then: u32| {
            Share(((u64::from(now.wrapping_sub(then)) * 1000 + ticks / 2) / ticks).min(1000) as u16)
        };
        core::ptr::eq(self.nodes, earlier.nodes).then(|| Usage {
            interval,
            nodes: self.nodes,
            node_shares: core::array::from_fn(|at| {
                share(self.node_ticks[at], earlier.node_ticks[at])
            }),
            executor_shares: core::array::from_fn(|at| {
                share(self.executor_ticks[at], earlier.executor_ticks[at])
            }),
        })
    }
}

/// Who used the CPU during an interval, from [`Snapshot::since`].
#[derive(Clone)]
pub struct Usage<const N: usize> {
    /// The length of the interval.
    pub interval: Duration,
    nodes: &'static [Option<&'static TaskNode>; N],
    node_shares: [Share; N],
    executor_shares: [Share; MAX_EXECUTORS],
}

impl<const N: usize> Usage<N> {
    /// Each node's share, in the order of declaration.
    pub fn nodes(&self) -> impl Iterator<Item = (&'static TaskNode, Share)> + '_ {
        self.nodes
            .iter()
            .zip(self.node_shares)
            .filter_map(|(&node, share)| Some((node?, share)))
    }

    /// One node's share. `None` for a node of another graph.
    pub fn node(&self, node: &TaskNode) -> Option<Share> {
        self.nodes()
            .find(|&(other, _)| other == node)
            .map(|(_, share)| share)
    }

    /// Each executor's id, and the share of all its tasks, nodes or not.
    pub fn executors(&self) -> impl Iterator<Item = (u32, Share)> + '_ {
        executors()
            .into_iter()
            .zip(self.executor_shares)
            .filter(|&(id, _)| id != 0)
    }

    /// One executor's share. `None` if it has not been seen.
    pub fn executor(&self, executor: u32) -> Option<Share> {
        self.executors()
            .find(|&(id, _)| id == executor)
            .map(|(_, share)| share)
    }
}
