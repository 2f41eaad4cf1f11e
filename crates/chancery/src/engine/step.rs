//! What a rule decides, and carrying it out.

use core::sync::atomic::{Ordering, fence};

use super::{Engine, Phase, World};
use crate::TaskNode;
use crate::cell::Packed;
use crate::handle::Flags;
use crate::link::{Link, Order};
use crate::plan::Traits;

/// A phase, an order and what to do with them, in one register.
#[derive(Clone, Copy)]
#[must_use]
pub(super) struct Step(u32);

impl Step {
    const ENTERS: u32 = 1 << 7;
    const AWAITS: u32 = 1 << 8;
    const SILENT: u32 = 1 << 10;

    /// There is nothing to do.
    pub(super) const STAY: Self = Self(0);
    /// Apply the rules again.
    pub(super) const AGAIN: Self = Self(1 << 9);

    /// Enter a phase in which there is nothing to do.
    #[inline(always)]
    pub(super) const fn settle(phase: Phase) -> Self {
        Self(Self::ENTERS | phase as u32)
    }

    /// Enter a phase, and apply the rules again.
    #[inline(always)]
    pub(super) const fn enter(phase: Phase) -> Self {
        Self(Self::settle(phase).0 | Self::AGAIN.0)
    }

    /// Enter a phase that the task will end, and look again in the next pass. Only then does the
    /// wait get a deadline, so a prompt task never costs a timer.
    #[inline(always)]
    pub(super) const fn wait(phase: Phase) -> Self {
        Self(Self::settle(phase).0 | Self::AWAITS)
    }

    /// Give the task an order, and [`wait`](Self::wait) for the answer.
    #[inline(always)]
    pub(super) const fn order(order: Order, phase: Phase) -> Self {
        Self(Self::wait(phase).0 | (order as u32) << 4)
    }

    /// Keeps the step from `on_event:` and the log.
    #[inline(always)]
    pub(super) const fn silently(self) -> Self {
        Self(self.0 | Self::SILENT)
    }

    #[inline(always)]
    pub(super) fn repeats(self) -> bool {
        self.has(Self::AGAIN.0)
    }

    #[inline(always)]
    fn has(self, bits: u32) -> bool {
        self.0 & bits != 0
    }

    #[inline(always)]
    fn parts(self) -> (Phase, Order) {
        let byte = self.0 as u8;
        (Phase::unpack(byte & 15), Order::unpack(byte >> 4 & 7))
    }
}

impl<W: World> Engine<W> {
    #[inline(always)]
    pub(super) fn take(&mut self, node: &'static TaskNode, step: Step) {
        if step.has(Step::ENTERS) {
            self.change_phase(node, step);
        }
    }

    #[inline(never)]
    fn change_phase(&mut self, node: &'static TaskNode, step: Step) {
        let (handle, (phase, order)) = (node.handle, step.parts());
        let from = node.phase();
        handle.phase.set(phase);
        self.clear_deadline(node);
        self.keep_records(node, from, phase);
        if !step.has(Step::AWAITS) {
            if phase.is_down() {
                handle.cycle.set(handle.cycle.get().wrapping_add(1));
            }
            return self.announce(node, from, step);
        }
        let (first_news, shell) = critical_section::with(|section| {
            handle.link.publish(Self::ordered(handle.link.get(), order));
            (self.shared.enqueue(node), handle.shell.cell(section).get())
        });
        self.announce(node, from, step);
        if first_news {
            // Woken before the task is, the reconciler is polled after it, in the same pass.
            self.shared.wake_reconciler();
        }
        if Self::is_order(order) && !self.world.wake(node, shell) && order == Order::Begin {
            self.spawn_shell(node);
        }
    }

    /// A plain [`Step::wait`] has none. Only a node with a gate or no shell takes one.
    #[inline(always)]
    fn is_order(order: Order) -> bool {
        !Self::uses(Traits::GATED.union(Traits::TETHERED)) || order != Order::Rest
    }

    #[inline(always)]
    fn ordered(link: Link, order: Order) -> Link {
        match order {
            _ if !Self::is_order(order) => link,
            Order::Begin => Link::BEGIN,
            // An order to run that has not been taken is withdrawn, and the node is down.
            _ if link == Link::BEGIN => link.with_order(Order::Drop),
            _ => link.with_order(order),
        }
    }

    #[inline(always)]
    fn announce(&mut self, node: &'static TaskNode, from: Phase, step: Step) {
        // A watcher sets its flag and then reads the phase, so one of the two sees the other.
        fence(Ordering::SeqCst);
        if node.flagged(Flags::WATCHED | Flags::BUSY) {
            node.tell_watchers();
        }
        if !step.has(Step::SILENT) {
            self.world.moved(node, from);
        }
    }
}
