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
        const UNNEEDED = 1 << 3;
        const NOT_READY = Flags::NOT_READY.bits();
        /// Some dependency is not up.
        const UNSUPPORTED = 1 << 6;
        /// Not such a reason: a dependent or a lease needs it.
        const DEMANDED = 1 << 7;

        /// Its present run must end.
        const UNSTEADY = Self::BARRED.bits() | Self::UNSUPPORTED.bits() | Self::RERUN.bits();
        /// It is not to be launched.
        const UNWANTED = Self::UNSTEADY.bits() | Self::UNNEEDED.bits() | Self::ALOOF.bits();
    }
}

impl Stance {
    /// What each [`Wish`] contributes, four bits apiece, so that looking it up takes no branch.
    const BY_WISH: u32 = {
        let (barred, aloof) = (Self::BARRED.bits() as u32, Self::ALOOF.bits() as u32);
        let unneeded = Self::UNNEEDED.bits() as u32;
        (barred | unneeded) << (4 * Wish::Asleep as u32)
            | (barred | unneeded) << (4 * Wish::AtWake as u32)
            | (barred | unneeded) << (4 * Wish::Stopped as u32)
            | (barred | unneeded | aloof) << (4 * Wish::Spared as u32)
            | (barred | unneeded | aloof) << (4 * Wish::Rejoining as u32)
            | unneeded << (4 * Wish::Idle as u32)
            | unneeded << (4 * Wish::Standby as u32)
    };

    /// Whether it has any of `reasons`.
    #[inline(always)]
    pub(super) fn has(self, reasons: Self) -> bool {
        self.intersects(reasons)
    }
}

impl<W: World> Engine<W> {
    #[inline(always)]
    pub(super) fn stance(&self, node: &TaskNode) -> Stance {
        let supported = node.handle.dependencies_up.get() == node.spec.dependency_count;
        let mut wish = node.wish();
        if wish == Wish::Rejoining && supported {
            wish = if Self::uses(Traits::ON_DEMAND) {
                node.wish_when_awake()
            } else {
                Wish::On
            };
            node.set_wish(wish);
        }
        let mirrored = Flags::TOGGLED | Flags::DETACHED | Flags::RERUN | Flags::NOT_READY;
        let mut stance = Stance::from_bits_retain((node.handle.flags.get() & mirrored).bits());
        if Self::is(node, Traits::MEMBER) {
            stance.set(Stance::BARRED, self.plan.is_disabled(node));
        } else {
            stance ^= Stance::BARRED.when(Self::is(node, Traits::DISABLED));
        }
        stance |= Stance::from_bits_retain((Stance::BY_WISH >> (4 * wish as u32)) as u8 & 15);
        if Self::uses(Traits::TWO_PHASE) && self.is_demanded(node) {
            stance |= Stance::DEMANDED;
            stance.remove(Stance::UNNEEDED.when(!Self::is(node, Traits::SPARE)));
        }
        stance | Stance::UNSUPPORTED.when(!supported)
    }
}
