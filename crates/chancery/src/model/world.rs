//! What surrounds the engine, and one step of the two together.

use embassy_executor::raw::TaskRef;

use super::blueprint::MAX_NODES;
use super::calls::{Pending, Wanted};
use super::promises::Breach;
use super::rig::Rig;
use super::tasks::{Run, Task};
use crate::TaskNode;
use crate::engine::{Engine, Phase, Sweep, World};
use crate::plan::{Clock, Plan, Traits};
use crate::shell::{Turn, close, take_order};

/// The runtime's generic parts, built for one set of traits.
#[derive(Clone, Copy)]
pub(super) struct Build {
    traits: u32,
    /// Returns the next deadline.
    run: fn(&mut Scene<'_>) -> Option<u64>,
    pub(super) sweep: fn(&Plan, Sweep, u32),
    pub(super) take_order: fn(&TaskNode, Option<TaskRef>) -> Turn,
    pub(super) close: fn(&TaskNode, Turn),
}

impl Build {
    fn of<const TRAITS: u32>() -> Self {
        Self {
            traits: TRAITS,
            run: |scene| Engine::run(scene.rig.plan, Port::<TRAITS>(scene)).deadline,
            sweep: Plan::sweep::<TRAITS>,
            take_order: take_order::<TRAITS>,
            close: close::<TRAITS>,
        }
    }

    /// Some traits change the order of visits, so those come only where they are used.
    pub(super) fn covering(traits: Traits) -> Self {
        const TETHERED: u32 = Traits::TETHERED.bits();
        const LEASES: u32 = Traits::LEASES.bits();
        const PROFILES: u32 = Traits::PROFILES.bits();
        const TWO_PHASE: u32 = Traits::TWO_PHASE.bits();
        const REST: u32 = (u16::MAX as u32 | Traits::FALLIBLE.bits())
            & !(TETHERED | Traits::EXTERNAL.bits() | Traits::WATCHDOG.bits());
        let builds = [
            Self::of::<0>(),
            Self::of::<REST>(),
            Self::of::<{ REST | TETHERED }>(),
            Self::of::<{ REST | LEASES }>(),
            Self::of::<{ REST | TETHERED | LEASES }>(),
            Self::of::<{ REST | PROFILES }>(),
            Self::of::<{ REST | TWO_PHASE }>(),
            Self::of::<{ REST | TETHERED | TWO_PHASE }>(),
        ];
        (builds.into_iter())
            .find(|build| traits.bits() & !build.traits == 0)
            .expect("the last build has every trait that a blueprint can")
    }
}

/// The tasks, the callers, and what the checks remember. The engine can read none of it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Outside {
    pub(super) tasks: [Task; MAX_NODES],
    pub(super) wanted: [Wanted; MAX_NODES],
    pub(super) awake: bool,
    /// The newest call on the whole graph entered the profile.
    pub(super) in_profile: bool,
    /// The calls that wait, oldest first.
    pub(super) calls: [Option<Pending>; 5],
    /// The time until the reconciler's timer fires.
    pub(super) timer: Option<u32>,
    /// A call has ended while a stop had overrun, which wakes the reconciler.
    pub(super) nudged: bool,
    /// Some start has no caller left to hear of its failure, which is then only recorded.
    pub(super) unattended: bool,
    /// `on_fatal` has ended the firmware.
    pub(super) dead: bool,
    pub(super) breach: Option<Breach>,
}

/// A state, loaded into a rig.
pub(super) struct Scene<'a> {
    pub(super) rig: &'a Rig,
    pub(super) outside: Outside,
    pub(super) now: u64,
}

impl Scene<'_> {
    pub(super) fn task(&mut self, id: u8) -> &mut Task {
        &mut self.outside.tasks[usize::from(id)]
    }

    pub(super) fn reconciler_is_woken(&self) -> bool {
        let shared = self.rig.plan.shared;
        self.outside.nudged || shared.has_work() || !shared.inbox.is_empty()
    }

    pub(super) fn reconcile(&mut self) {
        self.outside.nudged = false;
        let deadline = (self.rig.build.run)(self);
        self.outside.timer = deadline.map(|at| (at - self.now) as u32);
        self.let_calls_look();
    }
}

struct Port<'a, 'b, const TRAITS: u32>(&'a mut Scene<'b>);

impl<const TRAITS: u32> World for Port<'_, '_, TRAITS> {
    const TRAITS: u32 = TRAITS;

    fn clock(&self) -> Clock {
        Clock::DEFAULT
    }

    fn now(&mut self) -> u64 {
        self.0.now
    }

    fn spawn(&mut self, node: &'static TaskNode) -> bool {
        self.0.check_launch(node);
        self.0.task(node.id).begin(Run::Up);
        true
    }

    fn wake(&mut self, node: &'static TaskNode, _shell: Option<TaskRef>) -> bool {
        self.0.check_order(node);
        self.0.task(node.id).woken = true;
        true
    }

    fn moved(&mut self, node: &'static TaskNode, from: Phase) {
        let owed = match node.phase() {
            Phase::Failed => !node.is(Traits::OPTIONAL),
            phase => phase == Phase::Stuck,
        };
        let task = self.0.task(node.id);
        task.unanswered = owed;
        task.came_up &= !node.phase().is_faulty();
        // It had bowed out before it got stuck, and that stands.
        task.came_up |= from == Phase::Stuck && node.phase() == Phase::BowedOut;
    }

    fn faulted(&mut self, node: &'static TaskNode) {
        self.0.task(node.id).unrecorded = false;
    }

    fn fatal(&mut self, node: &'static TaskNode) {
        self.0.check_fatal(node);
        self.0.outside.dead = true;
    }

    fn member_changed(&mut self, _unbidden: bool) {}
}
