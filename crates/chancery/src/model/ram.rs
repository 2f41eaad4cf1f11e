//! A copy of a graph's RAM, without what would only tell equal states apart.
//!
//! Times count from the present. Counters that no rule reads, and the links and deadlines that are
//! not in use, are left out.

use super::blueprint::MAX_NODES;
use super::rig::Rig;
use crate::TaskNode;
use crate::cell::{Byte, Packed};
use crate::engine::{Phase, Signals};
use crate::handle::Flags;
use crate::plan::Clock;

/// The time at which every step begins. Deadlines beyond it wrap in 32 bits.
pub(super) const NOW: u64 = u32::MAX as u64;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Ram {
    nodes: [NodeRam; MAX_NODES],
    goal: u8,
    notes: u8,
    excused_in_transit: u8,
    in_transit: u16,
    timed: u16,
    next_deadline: u32,
    tops: [Option<u8>; 3],
    slot_filled: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
struct NodeRam {
    bytes: [u8; 15],
    // Each of these is less than the longest duration in a rig.
    times: [u8; 3],
}

/// Lists a node's bytes once for both directions, each with whether it is in use.
macro_rules! node_bytes {
    ($plan:expr, $node:expr, $each:ident) => {{
        let (handle, extras, at) = ($node.handle, $plan.extras(), usize::from($node.id));
        $each!(0, handle.link, true);
        $each!(1, handle.flags, true);
        $each!(2, handle.phase, true);
        $each!(3, handle.intent, true);
        $each!(4, handle.signals, true);
        $each!(5, handle.dependencies_up, true);
        $each!(6, handle.holders, true);
        $each!(7, handle.fault, true);
        $each!(8, handle.next_in_inbox, $node.flagged(Flags::QUEUED));
        $each!(9, handle.next_to_visit, $node.signals(Signals::LISTED));
        $each!(10, extras.sides[at].outlook, true);
        $each!(11, extras.recoveries[at].exited, true);
    }};
}
const STREAK: usize = 12;
const LEASES: usize = 13;
const REFUSALS: usize = 14;

fn after(units: u32) -> u32 {
    (NOW as u32).wrapping_add(units)
}

impl Ram {
    pub(super) fn save(rig: &Rig, now: u64) -> Self {
        let shared = rig.plan.shared;
        let mut ram = Self {
            nodes: Default::default(),
            goal: shared.goal.get().pack(),
            notes: shared.notes.get().pack(),
            excused_in_transit: shared.excused_in_transit.get(),
            in_transit: shared.in_transit.get(),
            timed: shared.timed.get(),
            next_deadline: 0,
            tops: [
                shared.urgent.top(),
                shared.ordinary.top(),
                shared.inbox.top(),
            ],
            slot_filled: rig.slot.state.is_filled(),
        };
        if ram.timed != 0 {
            ram.next_deadline = Clock::remaining(shared.next_deadline.get(), now as u32);
        }
        for node in rig.plan.nodes {
            ram.nodes[usize::from(node.id)] = NodeRam::save(rig, node, now);
        }
        ram
    }

    pub(super) fn load(&self, rig: &Rig) {
        rig.use_on_this_thread();
        let shared = rig.plan.shared;
        shared.goal.set(Packed::unpack(self.goal));
        shared.notes.set(Packed::unpack(self.notes));
        shared.excused_in_transit.set(self.excused_in_transit);
        shared.in_transit.set(self.in_transit);
        shared.timed.set(self.timed);
        shared.next_deadline.set(after(self.next_deadline));
        let stacks = [&shared.urgent, &shared.ordinary, &shared.inbox];
        for (stack, top) in stacks.into_iter().zip(self.tops) {
            match top {
                Some(id) => _ = stack.push(id, &Byte::new()),
                None => stack.clear(),
            }
        }
        rig.slot.state.set_filled(self.slot_filled);
        for node in rig.plan.nodes {
            self.nodes[usize::from(node.id)].load(rig, node);
        }
    }
}

impl NodeRam {
    fn save(rig: &Rig, node: &TaskNode, now: u64) -> Self {
        let mut bytes = [0; 15];
        macro_rules! save {
            ($at:expr, $byte:expr, $used:expr) => {
                if $used {
                    bytes[$at] = $byte.get().pack();
                }
            };
        }
        node_bytes!(rig.plan, node, save);
        let [mut deadline, mut linger, mut uptime] = [0; 3];
        if node.signals(Signals::TIMED) {
            deadline = Clock::remaining(node.handle.deadline.get(), now as u32) as u8;
        }
        if let Some(recovery) = rig.plan.recovery(node) {
            // From there on, a rig's back-off is at its longest and its restarts are used up.
            bytes[STREAK] = recovery.streak.get().min(2) as u8;
            if node.phase().is_running() && bytes[STREAK] != 0 {
                let stable = node.spec.clauses.longest_backoff;
                uptime = recovery.uptime(now).min(stable.into()) as u8;
            }
        }
        if let Some(leases) = node.leases() {
            bytes[LEASES] = leases.count.get() as u8;
            if node.phase() == Phase::Lingering {
                linger = Clock::remaining(leases.linger_end.get(), now as u32) as u8;
            }
        }
        if let Some(tether) = node.tether() {
            bytes[REFUSALS] = tether.refusals.get();
        }
        let times = [deadline, linger, uptime];
        Self { bytes, times }
    }

    fn load(&self, rig: &Rig, node: &TaskNode) {
        macro_rules! load {
            ($at:expr, $byte:expr, $used:expr) => {
                $byte.set(Packed::unpack(self.bytes[$at]))
            };
        }
        node_bytes!(rig.plan, node, load);
        let [deadline, linger, uptime] = self.times;
        node.handle.deadline.set(after(deadline.into()));
        if let Some(recovery) = rig.plan.recovery(node) {
            recovery.streak.set(self.bytes[STREAK].into());
            recovery.came_up(NOW - u64::from(uptime));
        }
        if let Some(leases) = node.leases() {
            leases.count.set(self.bytes[LEASES].into());
            leases.linger_end.set(after(linger.into()));
        }
        if let Some(tether) = node.tether() {
            tether.refusals.set(self.bytes[REFUSALS]);
        }
    }
}
