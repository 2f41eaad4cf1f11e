//! One graph of the target: where its state is, and what that state means.

use std::ops::Range;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use chancery::__private::inspect::{Arena, Mirror, NodeOutline, Ram, SlotOutline};
use chancery::Status;

use super::target::Reading;
use crate::firmware::Graph;
use crate::firmware::description::{Description, Slot, SlotKind};
use crate::firmware::statics::{self, Statics};

/// Far above what 256 nodes take. It keeps a damaged symbol from halting a target for long.
const MAX_STATIC_BYTES: u64 = 1 << 16;

pub struct Watched<'a> {
    pub graph: &'a Graph,
    mirror: Mirror,
    // A static that the graph does not have is an empty range.
    handles: Range<u64>,
    sides: Range<u64>,
    recoveries: Range<u64>,
    crash: Range<u64>,
    leases: Vec<Range<u64>>,
    filled: Vec<Range<u64>>,
    /// Each node's count of ticks in polls, at the last reading.
    exec_ticks: Vec<Option<u32>>,
}

pub struct NodeSample<'a> {
    pub name: &'a str,
    pub status: Status,
    /// Of one core, since the last reading.
    pub cpu_percent: Option<f64>,
    pub longest_poll_us: Option<u64>,
}

/// A mirror is built once, and is needed until the program ends.
struct Leak;

impl Arena for Leak {
    fn all<T: 'static>(items: impl IntoIterator<Item = T>) -> &'static [T] {
        Vec::from_iter(items).leak()
    }
}

impl<'a> Watched<'a> {
    pub fn new(graph: &'a Graph, statics: &Statics) -> Result<Self> {
        let description = &graph.description;
        let locate = |item: &str| {
            let path = graph.path_of(item);
            (statics.locate(&path)).with_context(|| format!("the ELF file has no static {path}"))
        };
        let whole = |item: &str, exists: bool| {
            let range = if exists { locate(item)? } else { 0..0 };
            ensure!(
                range.end - range.start <= MAX_STATIC_BYTES,
                "{item} is too large"
            );
            Ok(range)
        };
        let parts = graph.path_of(statics::PARTS);
        let leases = description.ids().map(|id| {
            let mut paths = statics.under(&parts).map(|(path, _)| path);
            let path = paths.find(|path| statics::node_record(path) == Some((id, "LEASES")));
            let item = path.map_or("for leases", |path| &path[graph.path_of("").len()..]);
            whole(item, description.node(id).leasable)
        });
        let filled = description.slots.iter().map(|slot| {
            // An executor that no node names may have been optimised away.
            if slot.consumers.is_empty() && slot.provider.is_none() {
                return Ok(0..0);
            }
            Ok(filled_byte(description, slot, &locate(&slot.ident)?))
        });
        let recovers = description.nodes.iter().any(|node| node.recovers);
        Ok(Self {
            graph,
            mirror: mirror(description),
            handles: whole(statics::HANDLES, true)?,
            sides: whole(statics::SIDES, description.two_phase)?,
            recoveries: whole(statics::RECOVERIES, recovers)?,
            crash: whole(statics::CRASH, description.crash_record)?,
            leases: leases.collect::<Result<_>>()?,
            filled: filled.collect::<Result<_>>()?,
            exec_ticks: vec![None; description.nodes.len()],
        })
    }

    pub fn ranges(&self) -> impl Iterator<Item = Range<u64>> {
        let tables = [&self.handles, &self.sides, &self.recoveries, &self.crash];
        let all = tables.into_iter().chain(&self.leases).chain(&self.filled);
        all.filter(|range| !range.is_empty()).cloned()
    }

    /// `elapsed` is the time since the last reading.
    pub fn interpret(
        &mut self,
        reading: &Reading,
        elapsed: Duration,
    ) -> Result<Vec<NodeSample<'a>>> {
        let graph = self.graph;
        let leases: Vec<&[u8]> = self.leases.iter().map(|it| reading.get(it)).collect();
        let filled: Vec<bool> = self
            .filled
            .iter()
            .map(|it| reading.get(it) == [1])
            .collect();
        let ram = Ram {
            handles: reading.get(&self.handles),
            sides: reading.get(&self.sides),
            recoveries: reading.get(&self.recoveries),
            crash: reading.get(&self.crash),
            leases: &leases,
            filled: &filled,
        };
        (self.mirror.load(&graph.encoding, &ram))
            .with_context(|| format!("the statics of {} do not fit its description", graph.name))?;
        let elapsed_ticks = elapsed.as_secs_f64() * graph.tick_hz as f64;
        let nodes = graph.description.ids().zip(&mut self.exec_ticks);
        let samples = nodes.map(|(id, exec_ticks)| {
            let polls = graph.encoding.poll_ticks(ram.handles, id);
            let earlier = std::mem::replace(exec_ticks, polls.map(|[total, _]| total));
            NodeSample {
                name: &graph.description.node(id).name,
                status: self.mirror.status(id),
                cpu_percent: polls.zip(earlier).and_then(|([total, longest], earlier)| {
                    percent(total.wrapping_sub(earlier), longest, elapsed_ticks)
                }),
                longest_poll_us: polls.map(|[_, it]| u64::from(it) * 1_000_000 / graph.tick_hz),
            }
        });
        Ok(samples.collect())
    }
}

/// `None` where the counter cannot be believed: after a reset, or if it may have wrapped twice.
fn percent(used: u32, longest_poll: u32, elapsed_ticks: f64) -> Option<f64> {
    // A poll is counted when it ends, so one that began earlier may take a node past 100%.
    let most = elapsed_ticks * 1.1 + f64::from(longest_poll);
    let credible = f64::from(used) <= most && (1.0..f64::from(u32::MAX)).contains(&elapsed_ticks);
    credible.then(|| {
        (f64::from(used) / elapsed_ticks * 1000.0)
            .round()
            .min(1000.0)
            / 10.0
    })
}

fn filled_byte(graph: &Description, slot: &Slot, whole: &Range<u64>) -> Range<u64> {
    let elements = graph
        .slots
        .iter()
        .filter(|it| it.ident == slot.ident)
        .count();
    let stride = (whole.end - whole.start) / elements as u64;
    let offset = stride.saturating_mul(slot.member.unwrap_or(0).into());
    let address = (whole.start.saturating_add(offset)).saturating_add(slot.filled_at.into());
    address..address.saturating_add(1)
}

fn mirror(graph: &Description) -> Mirror {
    let nodes = graph.ids().map(|id| {
        let (node, peers) = (graph.node(id), graph.unit_of(id).ids());
        NodeOutline {
            name: node.name.clone().leak(),
            traits: node.traits,
            dependencies: node.deps.clone().leak(),
            follows: node.after.clone().leak(),
            gates: Leak::all(graph.gates(id).map(|(position, _)| position)),
            provides: Leak::all(graph.provided_by(id).map(|(position, _)| position)),
            pool: (peers[0], peers[peers.len() - 1]),
            record: node.record.unwrap_or(0),
            backoff: node.policy.backoff_ms,
        }
    });
    let slots = graph.slots.iter().map(|slot| SlotOutline {
        name: slot.full_name().leak(),
        is_executor: slot.kind == SlotKind::Executor,
    });
    Mirror::new::<Leak>(&Vec::from_iter(nodes), &Vec::from_iter(slots))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_share_survives_a_wrap_but_not_a_reset() {
        assert_eq!(
            percent(200u32.wrapping_sub(u32::MAX - 99), 10, 1000.0),
            Some(30.0)
        );
        assert_eq!(percent(200u32.wrapping_sub(5000), 10, 1000.0), None);
        assert_eq!(percent(3000, 2900, 1000.0), Some(100.0));
    }
}
