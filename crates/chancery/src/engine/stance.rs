//! What a node's intent and its neighbours amount to, worked out once a visit.

use super::{Engine, Wish, World};
use crate::TaskNode;
use crate::cell::packed_flags;
use crate::handle::Flags;
use crate::plan::Traits;

packed_flags! {
    /// Each is a reason not to simply run. Where one comes from a node's flag, it has the same bit.
    pub(super) struct Stance {
        /// Torn down, stopped or disabled.
        const BARRED = Flags::TOGGLED.bits();
        /// Detached or spared: it gets no orders, and signals pass through it.
        const ALOOF = Flags::DETACHED.bits();
        const RERUN = Flags::RERUN.bits();
        /// Nothing wants it running.
        const UNNEEDED = 1;
        const NOT_READY = Flags::NOT_READY.bits();
        /// Some dependency is not up.
        const UNSUPPORTED = 1 << 6;
        /// Not such a reason: a dependent or a lease needs it, and that makes a difference.
        const DEMANDED = 1 << 7;

        /// Its present run must end.
        const UNSTEADY = Self::BARRED.bits() | Self::UNSUPPORTED.bits() | Self::RERUN.bits();
        /// It is not to be launched.
        const UNWANTED = Self::UNSTEADY.bits() | Self::UNNEEDED.bits() | Self::ALOOF.bits();
    }
}

// A wish's bits fall on these two.
const _: () = assert!(
    Wish::IDLE.bits() == Stance::BARRED.bits() && Wish::SPARED.bits() == Stance::ALOOF.bits()
);

impl Stance {
    /// Whether it has any of `reasons`.
    #[inline(always)]
    pub(super) fn has(self, reasons: Self) -> bool {
        self.intersects(reasons)
    }
}

impl<W: World> Engine<W> {
    #[inline(always)]
    pub(super) fn stance(&self, node: &TaskNode) -> Stance {
        let wish = node.wish();
        let mirrored = Flags::TOGGLED | Flags::DETACHED | Flags::RERUN | Flags::NOT_READY;
        let mut stance = Stance::from_bits_retain((node.handle.flags.get() & mirrored).bits());
        if Self::is(node, Traits::MEMBER) {
            stance.set(Stance::BARRED, self.plan.is_disabled(node));
        } else {
            stance ^= Stance::BARRED.when(Self::is(node, Traits::DISABLED));
        }
        stance |= (Stance::from_bits_retain(wish.bits()) ^ Stance::BARRED)
            & (Stance::BARRED | Stance::ALOOF);
        // In any other graph, whatever may run is wanted.
        if Self::uses(Traits::DEMAND.union(Traits::MEMBER)) {
            let demanded = self.heeds_demand(node, wish, stance) && self.is_demanded(node);
            let needed = wish == Wish::ON || demanded && !Self::is(node, Traits::SPARE);
            stance |= Stance::DEMANDED.when(demanded) | Stance::UNNEEDED.when(!needed);
        }
        if node.handle.dependencies_up.get() != node.spec.dependency_count {
            stance |= Stance::UNSUPPORTED;
        }
        stance
    }
}
