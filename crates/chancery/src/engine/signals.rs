//! Telling a node's neighbours what its visit concluded.

use super::stance::Stance;
use super::{Engine, Phase, Signals, Wish, World};
use crate::TaskNode;
use crate::plan::Traits;

impl<W: World> Engine<W> {
    /// The signals of a node that has no reason not to run, by phase. Here `TIMED` says only that
    /// the phase may have a deadline.
    const BY_PHASE: [Signals; 16] = {
        const fn of(signals: &[Signals]) -> Signals {
            match signals {
                [] => Signals::empty(),
                [first, rest @ ..] => first.union(of(rest)),
            }
        }
        let (up, holds, timed) = (Signals::UP, Signals::HOLDS, Signals::TIMED);
        let (transit, none) = (Signals::TRANSIT, Signals::empty());
        let two_phase = Traits::TWO_PHASE.any_in(W::TRAITS);
        let opaque = if two_phase { none } else { Signals::OPAQUE };
        let watched = if two_phase || Traits::WATCHDOG.any_in(W::TRAITS) {
            timed
        } else {
            none
        };
        let start_timed = if Traits::MAY_FAIL.any_in(W::TRAITS) {
            timed
        } else {
            none
        };

        let mut table = [opaque; 16];
        table[Phase::Backoff as usize] = of(&[opaque, timed]);
        table[Phase::Finished as usize] = up;
        table[Phase::BowedOut as usize] = up;
        table[Phase::Waiting as usize] = of(&[opaque, transit, timed]);
        table[Phase::Starting as usize] = of(&[opaque, holds, transit, start_timed]);
        table[Phase::Running as usize] = of(&[opaque, holds, up, watched]);
        table[Phase::Lingering as usize] = of(&[opaque, holds, up, timed]);
        table[Phase::Bowing as usize] = of(&[opaque, holds, up, transit, timed]);
        table[Phase::Failing as usize] = of(&[opaque, holds]);
        table[Phase::Discarding as usize] = of(&[opaque, holds, transit, timed]);
        table[Phase::Stopping as usize] = of(&[opaque, holds, transit, timed]);
        table[Phase::Stuck as usize] = of(&[opaque, holds, Signals::AT_FAULT]);
        table[Phase::Failed as usize] = of(&[opaque, Signals::AT_FAULT]);
        table
    };

    #[inline(always)]
    pub(super) fn conclude(&self, node: &TaskNode, stance: Stance) -> Signals {
        let mut signals = Self::BY_PHASE[node.handle.phase.index()];
        let mut against = Stance::UNSTEADY | Stance::NOT_READY;
        if stance.has(Stance::ALOOF) {
            (signals, against) = (Signals::UP, Stance::UNSUPPORTED);
        } else if Self::is(node, Traits::SPARE) {
            // Dependents wait for its pool, not for it.
            signals = signals.difference(Signals::OPAQUE) | Signals::UP;
            against = Stance::BARRED | Stance::UNSUPPORTED;
        }
        if Self::restarts() && node.phase() <= Phase::Starting && self.is_retrying(node) {
            signals.remove(Signals::TRANSIT);
        }
        signals.difference(Signals::UP.when(stance.has(against)))
            | Signals::HOLDS.when(node.handle.holders.get() != 0)
    }

    #[inline(always)]
    pub(super) fn publish(
        &mut self,
        node: &'static TaskNode,
        stance: Stance,
        mut signals: Signals,
    ) {
        let old = node.handle.signals.get();
        if Self::uses(Traits::TWO_PHASE) {
            signals = self.publish_outlook(node, stance, signals, old);
        }
        if Self::is(node, Traits::SPARE)
            && node.wish() >= Wish::Standby
            && !stance.has(Stance::UNSTEADY)
        {
            let growing = node.is(Traits::ON_DEMAND)
                && matches!(node.phase(), Phase::Waiting | Phase::Starting);
            let shrinking = node.wish() == Wish::Standby && node.phase() == Phase::Stopping;
            signals |= Signals::EXCUSED.when(growing || shrinking);
        }
        if Self::uses(Traits::TWO_PHASE.union(Traits::SPARE)) {
            let counts =
                |signals: Signals| u8::from(signals.contains(Signals::TRANSIT | Signals::EXCUSED));
            let count = &self.shared.excused_in_transit;
            count.set(
                count
                    .get()
                    .wrapping_add(counts(signals))
                    .wrapping_sub(counts(old)),
            );
        }
        let changed = (old ^ signals).difference(Signals::TIMED | Signals::LISTED);
        node.handle.signals.set(old ^ changed);
        if Self::is(node, Traits::MEMBER) {
            self.world
                .member_changed(changed.contains(Signals::UP) || node.phase().is_faulty());
        }
        // 1 for a signal that has come on, otherwise -1.
        let step = |signal: Signals| if signals.contains(signal) { 1 } else { -1 };
        if changed.contains(Signals::TRANSIT) {
            self.shared.in_transit.add(step(Signals::TRANSIT));
            self.arrived |= old & Signals::TRANSIT;
        }
        if changed.contains(Signals::UP) {
            self.tell_dependents(node, step(Signals::UP) as u8);
        }
        if changed.contains(Signals::HOLDS) {
            self.tell_dependencies(node, step(Signals::HOLDS) as u8);
        }
    }

    #[inline(always)]
    fn tell_dependents(&self, node: &TaskNode, step: u8) {
        for dependent in self.plan.some(node.spec.dependents()) {
            let count = &dependent.handle.dependencies_up;
            let before = count.get();
            let after = before.wrapping_add(step);
            count.set(after);
            // Losing a dependency is nothing to a node that is down already.
            let resting = || dependent.handle.signals.get() == Signals::OPAQUE;
            let all = dependent.spec.dependency_count;
            if after == all || before == all && !resting() {
                self.shared.list(dependent);
            }
        }
    }

    #[inline(always)]
    fn tell_dependencies(&self, node: &TaskNode, step: u8) {
        for dependency in self.plan.some(node.spec.dependencies()) {
            let holders = dependency.handle.holders.get().wrapping_add(step);
            dependency.handle.holders.set(holders);
            // A node that already holds its own dependencies has nothing to pass on.
            if holders == 0 || !dependency.signals(Signals::HOLDS) {
                self.shared.list(dependency);
            }
        }
    }
}
