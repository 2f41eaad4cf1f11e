//! The tasks' side of the link. A poll begins and ends in the shell's own code.

use super::promises::Promise;
use super::world::Scene;
use crate::TaskNode;
use crate::engine::Phase;
use crate::link::{Link, Order, Report};
use crate::plan::Traits;
use crate::shell::Turn;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) enum Run {
    #[default]
    None,
    /// It has yet to say that it is ready, or to fill its slot, and does not listen meanwhile.
    Preparing,
    Up,
    /// It has acknowledged unasked, and returns in its next poll.
    Bowing,
    Parked,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Task {
    pub(super) run: Run,
    pub(super) woken: bool,
    /// Its worker makes no more progress, and can only be dropped.
    pub(super) hung: bool,
    /// It has been up or has finished, and has not been stopped or seen to fail since.
    pub(super) came_up: bool,
    /// A call has asked for this run to end.
    pub(super) doomed: bool,
    /// It holds a value from a run of its provider that is over.
    pub(super) stale: bool,
    /// It has returned an error, and no event has said so.
    pub(super) unrecorded: bool,
    /// It has failed for good or is stuck, and no call has returned that.
    pub(super) unanswered: bool,
    /// It has been detached or spared since the graph last came to rest.
    pub(super) was_aloof: bool,
    /// It has been [passed](Scene::is_passed) since then.
    pub(super) was_passed: bool,
}

impl Task {
    pub(super) fn begin(&mut self, run: Run) {
        self.run = run;
        self.came_up = run == Run::Up;
    }

    fn end(&mut self) {
        (self.run, self.hung, self.doomed, self.stale) = (Run::None, false, false, false);
    }

    pub(super) fn is_down(self) -> bool {
        matches!(self.run, Run::None | Run::Parked)
    }

    pub(super) fn is_working(self) -> bool {
        matches!(self.run, Run::Preparing | Run::Up) && !self.hung
    }
}

/// What a worker may do unasked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Whim {
    Fail,
    Finish,
    Acknowledge,
    Hang,
}

impl Scene<'_> {
    pub(super) fn poll(&mut self, node: &TaskNode) {
        self.task(node.id).woken = false;
        let task = *self.task(node.id);
        let turn = (self.rig.build.take_order)(node, None);
        match node.handle.link.get().order() {
            _ if turn == Turn::Begin => self.begin(node),
            _ if turn == Turn::Drop => self.close(node, turn),
            _ if turn == Turn::LastChance && (task.run != Run::Up || task.hung) => {
                self.close(node, turn);
                self.task(node.id).woken = true;
            }
            _ if task.hung => {}
            _ if task.run == Run::Bowing => self.close(node, Turn::Finished),
            Order::Resume if task.run == Run::Parked => {
                self.check_dependencies_up(node);
                self.check_handle(node);
                node.report(|_| Link::new(Order::Run, Report::Begun));
                self.task(node.id).begin(Run::Up);
                // It may have paused before it was ready.
                if node.is(Traits::REPORTS_READY) {
                    node.set_ready();
                }
                self.close(node, Turn::Poll);
            }
            _ if task.run == Run::Up && node.shutdown_requested() => {
                match node.is(Traits::PAUSE | Traits::TETHERED) {
                    true => self.acknowledge(node),
                    false => self.close(node, Turn::Finished),
                }
            }
            _ => {}
        }
    }

    fn begin(&mut self, node: &TaskNode) {
        self.check_dependencies_up(node);
        if node.is(Traits::GATED) {
            let slot = self.rig.slot.state;
            if !slot.is_filled() {
                return self.close(node, Turn::Starved);
            }
            slot.set_filled(!self.rig.graph.consumed);
        }
        let slow = node.is(Traits::REPORTS_READY | Traits::OWNS_SLOTS);
        self.task(node.id)
            .begin(if slow { Run::Preparing } else { Run::Up });
        self.close(node, Turn::Poll);
    }

    pub(super) fn become_ready(&mut self, node: &TaskNode) {
        if node.is(Traits::OWNS_SLOTS) {
            let slot = self.rig.slot;
            slot.state.set_filled(true);
            (self.rig.plan.some(slot.consumers)).for_each(TaskNode::notify);
            node.notify();
        }
        if node.is(Traits::REPORTS_READY) {
            node.set_ready();
        }
        let task = self.task(node.id);
        task.begin(Run::Up);
        // It listens from now on, and hears a stop that came earlier.
        task.woken |= node.handle.link.get().asked_to_stop();
    }

    pub(super) fn can(&self, node: &TaskNode, whim: Whim) -> bool {
        match whim {
            Whim::Fail => self.rig.graph.fallible && !node.is(Traits::TETHERED),
            Whim::Finish => !node.is(Traits::TETHERED),
            Whim::Acknowledge => !node.is(Traits::CANCEL),
            Whim::Hang => true,
        }
    }

    pub(super) fn indulge(&mut self, node: &TaskNode, whim: Whim) {
        if matches!(whim, Whim::Finish | Whim::Acknowledge) {
            self.task(node.id).came_up = !node.handle.link.get().asked_to_stop();
        }
        match whim {
            Whim::Fail => {
                // A run has one fault, and this one may have timed out already.
                let first = !matches!(node.phase(), Phase::Failing | Phase::Discarding);
                self.task(node.id).unrecorded = first;
                self.close(node, Turn::Failed);
            }
            Whim::Finish => self.close(node, Turn::Finished),
            Whim::Acknowledge => self.acknowledge(node),
            Whim::Hang => self.task(node.id).hung = true,
        }
    }

    fn acknowledge(&mut self, node: &TaskNode) {
        node.ack_dropped();
        let task = self.task(node.id);
        if node.is(Traits::TETHERED) {
            task.end();
        } else if node.is(Traits::PAUSE) {
            (task.run, task.doomed) = (Run::Parked, false);
            node.advance(Report::Acked, Report::Parked);
        } else {
            (task.run, task.woken) = (Run::Bowing, true);
        }
    }

    fn close(&mut self, node: &TaskNode, turn: Turn) {
        if turn.end().is_some() {
            self.task(node.id).end();
        }
        let released = turn == Turn::Drop && node.handle.link.get().order() == Order::Release;
        (self.rig.build.close)(node, turn);
        if node.is(Traits::OWNS_SLOTS) && (released || turn == Turn::Failed) {
            let emptied = !self.rig.slot.state.is_filled();
            self.require(
                emptied,
                Promise::NothingLost,
                "a slot outlives its provider",
            );
            for &id in self.rig.slot.consumers {
                let consumer = self.task(id);
                consumer.stale = consumer.run != Run::None;
            }
        }
    }
}
