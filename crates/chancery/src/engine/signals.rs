//! Telling a node's neighbours what its visit concluded.

use super::rules::Stance;
use super::{Engine, Phase, Signals, World};
use crate::plan::{Node, Traits};

impl<W: World> Engine<W> {
    #[inline(always)]
    pub(super) fn publish(&mut self, node: Node, stance: Stance) {
        let old = node.handle.signals.get();
        let new = self.conclude(node, stance) | old & Signals::TIMED;
        let changed = old ^ new;
        if Self::uses(Traits::TWO_PHASE) {
            self.publish_outlook(node, stance, new);
        }
        if Self::is(node, Traits::MEMBER) {
            self.world
                .member_changed(changed.contains(Signals::UP) || node.phase().is_faulty());
        }
        if changed.is_empty() {
            return;
        }
        node.handle.signals.set(new);
        if changed.contains(Signals::TRANSIT) {
            let left = new.contains(Signals::TRANSIT);
            self.plan.shared.in_transit.add(if left { 1 } else { -1 });
            self.arrived |= !left;
        }
        if changed.contains(Signals::UP) {
            self.tell_dependents(node, new.contains(Signals::UP));
        }
        if changed.contains(Signals::HOLDS) {
            self.tell_dependencies(node, new.contains(Signals::HOLDS));
        }
    }

    #[inline(always)]
    fn conclude(&self, node: Node, stance: Stance) -> Signals {
        let phase = node.phase();
        let held = Signals::HOLDS.when(node.handle.holders.get() != 0);
        if stance.aloof {
            return held | Signals::UP.when(stance.supported);
        }
        let spare = Self::is(node, Traits::SPARE);
        let up = match spare {
            true => stance.allowed && stance.supported,
            false => stance.steady && node.has_come_up(),
        };
        let transit = match phase {
            Phase::Waiting | Phase::Starting => !self.is_retrying(node),
            Phase::Bowing | Phase::Discarding | Phase::Stopping => true,
            _ => false,
        };
        let opaque = !(Self::uses(Traits::TWO_PHASE) || spare || phase.is_finished());
        held | Signals::UP.when(up)
            | Signals::HOLDS.when(phase.is_active())
            | Signals::TRANSIT.when(transit)
            | Signals::OPAQUE.when(opaque)
    }

    #[inline(always)]
    fn tell_dependents(&mut self, node: Node, up: bool) {
        let plan = self.plan;
        for dependent in plan.some(node.spec.dependents()) {
            let count = &dependent.handle.dependencies_up;
            let before = count.get();
            let after = if up {
                before.wrapping_add(1)
            } else {
                before.wrapping_sub(1)
            };
            count.set(after);
            if before.max(after) == dependent.spec.dependency_count {
                plan.list(dependent.id, dependent.handle);
            }
        }
    }

    #[inline(always)]
    fn tell_dependencies(&mut self, node: Node, holds: bool) {
        let plan = self.plan;
        for &id in node.spec.dependencies() {
            let dependency = &plan.handles[usize::from(id)];
            let before = dependency.holders.get();
            let after = if holds {
                before.wrapping_add(1)
            } else {
                before.wrapping_sub(1)
            };
            dependency.holders.set(after);
            // A node that already holds its own dependencies has nothing to pass on.
            if after == 0 || !dependency.signals.get().contains(Signals::HOLDS) {
                plan.list(id, dependency);
            }
        }
    }
}
