//! Telling a node's neighbours what its visit concluded.

use super::stance::Stance;
use super::{Engine, Phase, Signals, Wish, World};
use crate::TaskNode;
use crate::handle::Flags;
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
        let transparent = Signals::TRANSPARENT;
        let watched = if Traits::WATCHDOG.any_in(W::TRAITS) {
            timed
        } else {
            none
        };
        let start_timed = if Traits::MAY_FAIL.any_in(W::TRAITS) {
            timed
        } else {
            none
        };

        let mut table = [none; 16];
        table[Phase::Backoff as usize] = timed;
        table[Phase::Finished as usize] = of(&[transparent, up]);
        table[Phase::BowedOut as usize] = of(&[transparent, up]);
        table[Phase::Waiting as usize] = of(&[transit, timed]);
        table[Phase::Starting as usize] = of(&[holds, transit, start_timed]);
        table[Phase::Running as usize] = of(&[holds, up, watched]);
        table[Phase::Lingering as usize] = of(&[holds, up, timed]);
        table[Phase::Bowing as usize] = of(&[holds, up, transit, timed]);
        table[Phase::Failing as usize] = holds;
        table[Phase::Discarding as usize] = of(&[holds, transit, timed]);
        table[Phase::Stopping as usize] = of(&[holds, transit, timed]);
        table[Phase::Stuck as usize] = of(&[holds, Signals::AT_FAULT]);
        table[Phase::Failed as usize] = Signals::AT_FAULT;
        table
    };

    #[inline(always)]
    pub(super) fn conclude(&self, node: &TaskNode, stance: Stance) -> Signals {
        let mut signals = Self::BY_PHASE[node.handle.phase.index()];
        let mut against = Stance::UNSTEADY | Stance::NOT_READY;
        if stance.has(Stance::ALOOF) {
            signals = Signals::UP.when(!Self::withholds(node)) | Signals::TRANSPARENT;
            against = Stance::UNSUPPORTED;
        } else if Self::is(node, Traits::SPARE) {
            // Dependents wait for its pool, not for it.
            signals |= Signals::UP | Signals::TRANSPARENT;
            against = Stance::BARRED | Stance::UNSUPPORTED;
        }
        if Self::restarts()
            && signals.contains(Signals::TRANSIT)
            && node.phase() <= Phase::Starting
            && self.is_retrying(node)
        {
            signals.remove(Signals::TRANSIT);
        }
        signals.difference(Signals::UP.when(stance.has(against)))
            | Signals::HOLDS.when(node.handle.holders.get() != 0)
    }

    /// Whether a detached or spared node keeps its dependents waiting: its run is not ready, or its
    /// slots have yet to be filled or are about to be emptied.
    pub(super) fn withholds(node: &TaskNode) -> bool {
        let phase = node.phase();
        let steady = phase.is_running() || phase == Phase::Bowing;
        phase.is_active()
            && (node.flagged(Flags::NOT_READY) || Self::is(node, Traits::OWNS_SLOTS) && !steady)
    }

    #[inline(always)]
    pub(super) fn publish(
        &mut self,
        node: &'static TaskNode,
        stance: Stance,
        mut signals: Signals,
    ) -> Signals {
        let old = node.handle.signals.get();
        if self.foresees() {
            signals = self.publish_outlook(node, stance, signals, old);
        }
        if Self::is(node, Traits::SPARE)
            && node.wish() >= Wish::STANDBY
            && !stance.has(Stance::UNSTEADY)
        {
            let growing = node.is(Traits::ON_DEMAND)
                && matches!(node.phase(), Phase::Waiting | Phase::Starting);
            let shrinking = node.wish() == Wish::STANDBY && node.phase() == Phase::Stopping;
            signals |= Signals::EXCUSED.when(growing || shrinking);
        }
        if Self::uses(Traits::DEMAND.union(Traits::SPARE))
            && (signals | old).contains(Signals::EXCUSED)
        {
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
            let unbidden = changed.contains(Signals::UP) || node.phase().is_faulty();
            // One in the inbox is about to be visited again, so its task need not wait for this.
            if unbidden || !node.flagged(Flags::QUEUED) {
                self.world.member_changed(unbidden);
            }
        }
        let in_transit = |signals: Signals| i32::from(signals.contains(Signals::TRANSIT));
        self.shared
            .in_transit
            .add(in_transit(signals) - in_transit(old));
        if changed.contains(Signals::UP) {
            self.tell_dependents(node, signals.contains(Signals::UP));
        }
        if changed.contains(Signals::HOLDS) {
            self.tell_dependencies(node, signals.contains(Signals::HOLDS));
        }
        old & changed
    }

    #[inline(always)]
    fn tell_dependents(&self, node: &TaskNode, up: bool) {
        for dependent in self.plan.some(node.spec.dependents()) {
            let handle = dependent.handle;
            // Counting this node either way.
            let count = handle.dependencies_up.get().wrapping_add(up.into());
            handle.dependencies_up.set(count.wrapping_sub((!up).into()));
            // Losing a dependency is nothing to a node that is down already.
            let resting = || handle.signals.get().is_empty();
            if count == dependent.spec.dependency_count && (up || !resting()) {
                self.shared.list(dependent);
            }
        }
    }

    #[inline(always)]
    fn tell_dependencies(&self, node: &TaskNode, holds: bool) {
        let change = if holds { 1 } else { -1 };
        for dependency in self.plan.some(node.spec.dependencies()) {
            let handle = dependency.handle;
            let holders = handle.holders.get().wrapping_add_signed(change);
            handle.holders.set(holders);
            // A node that already holds its own dependencies has nothing to pass on.
            if holders == 0 || !handle.signals.get().contains(Signals::HOLDS) {
                self.shared.list(dependency);
            }
        }
    }
}
