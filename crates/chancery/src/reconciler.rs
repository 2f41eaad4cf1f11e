//! The task that runs a graph's engine against real executors and real time.

use core::pin::Pin;
use core::task::{Context, Poll};

use embassy_executor::Spawner;
use embassy_executor::raw::{TaskRef, task_from_waker};

use crate::cell::Packed;
use crate::engine::{Blame, Engine, Phase, World};
use crate::fault::LazyFault;
use crate::plan::{Clock, GraphFlags, Plan, Traits};
use crate::text::{LOGGING, log_value};
use crate::wake::{wake_at, wake_task};
use crate::{Event, State, TaskNode};

/// `TRAITS` are the graph's, and `P` gives its plan without taking up room.
pub struct Reconciler<const TRAITS: u32, P> {
    plan: P,
    spawner: Spawner,
    timer: TimerUse,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum TimerUse {
    FirstPoll,
    Unset,
    Set,
}

impl<const TRAITS: u32, P: Fn() -> &'static Plan + Unpin> Reconciler<TRAITS, P> {
    pub fn new(plan: P, spawner: Spawner) -> Self {
        Self {
            plan,
            spawner,
            timer: TimerUse::FirstPoll,
        }
    }
}

impl<const TRAITS: u32, P: Fn() -> &'static Plan + Unpin> Future for Reconciler<TRAITS, P> {
    type Output = ();

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<()> {
        // Opaque, because an offset from a register takes less flash than an address does.
        self.timer = reconcile::<TRAITS>(
            core::hint::black_box((self.plan)()),
            self.spawner,
            self.timer,
            context,
        );
        Poll::Pending
    }
}

#[inline(never)]
fn reconcile<const TRAITS: u32>(
    plan: &'static Plan,
    spawner: Spawner,
    mut timer: TimerUse,
    context: &mut Context<'_>,
) -> TimerUse {
    let shared = plan.shared;
    if timer == TimerUse::FirstPoll {
        timer = TimerUse::Unset;
        crate::seat::learn_embassy_waker(context.waker());
        #[cfg(feature = "test-hooks")]
        crate::test_hooks::graph_began(plan);
        shared
            .reconciler
            .replace(Some(task_from_waker(context.waker())));
        if Traits::GATED.union(Traits::OWNS_SLOTS).any_in(TRAITS) {
            plan.extras()
                .slots
                .iter()
                .for_each(|slot| slot.state.watch(slot));
        }
    }
    let Some(lock) = plan.try_lock(GraphFlags::RECONCILER_CONTENDS) else {
        return timer;
    };
    let pass = Engine::run(
        plan,
        Live::<TRAITS> {
            plan,
            spawner,
            now: None,
        },
    );
    // A poll that visited nobody has no news, and waking the calls for it could go on for ever.
    let settled = pass.visited && shared.is_settled();
    // A call can be over with no arrival, and must not sleep until a bystander's.
    let last_poll = pass.visited && shared.inbox.is_empty();
    let news = if settled || pass.arrived || last_poll {
        GraphFlags::EAGER_CALL
    } else {
        GraphFlags::empty()
    };
    let flags = lock.release(GraphFlags::PROBED | news);
    if settled && shared.calls.get() != 0 || flags.intersects(news) {
        shared.callers.wake();
    }

    if !shared.inbox.is_empty() {
        // Another poll is coming, so the tasks that have orders need not wait for the timer queue.
        return timer;
    }
    // Set again in each last poll, because the queue forgets all but a task's earliest deadline.
    if pass.deadline.is_some() || timer == TimerUse::Set {
        let ticks = Clock::of::<TRAITS>(plan).ticks(pass.deadline.unwrap_or(0));
        wake_at(ticks, context.waker());
    }
    if pass.deadline.is_some() {
        TimerUse::Set
    } else {
        TimerUse::Unset
    }
}

struct Live<const TRAITS: u32> {
    plan: &'static Plan,
    spawner: Spawner,
    /// Read once a run, if at all.
    now: Option<u64>,
}

impl<const TRAITS: u32> Live<TRAITS> {
    const REPORTS: bool = LOGGING || Traits::EVENTS.any_in(TRAITS);
}

impl Event {
    fn emit(self) {
        if let Some(on_event) = self.node.plan.extras().on_event {
            on_event(self);
        }
    }
}

impl<const TRAITS: u32> World for Live<TRAITS> {
    const TRAITS: u32 = TRAITS;

    fn clock(&self) -> Clock {
        Clock::of::<TRAITS>(self.plan)
    }

    #[inline(never)]
    fn now(&mut self) -> u64 {
        let clock = self.clock();
        *self.now.get_or_insert_with(|| clock.now())
    }

    fn spawn(&mut self, node: &'static TaskNode) -> bool {
        (node.spec.spawn)(self.spawner).is_ok()
    }

    fn wake(&mut self, node: &'static TaskNode, shell: Option<TaskRef>) -> bool {
        if Traits::TETHERED.any_in(TRAITS)
            && let Some(tether) = node.tether()
        {
            tether.seat.wake();
        }
        shell.map(wake_task).is_some()
    }

    fn moved(&mut self, node: &'static TaskNode, from: Phase) {
        #[cfg(feature = "test-hooks")]
        crate::test_hooks::moved(node.plan, node.id, from);
        if Self::REPORTS {
            let state = State::of(node.phase());
            if state != State::of(from) {
                let event = Event {
                    node,
                    state,
                    fault: None,
                };
                log_value!(info, event);
                event.emit();
            }
        }
    }

    fn faulted(&mut self, node: &'static TaskNode) {
        #[cfg(feature = "test-hooks")]
        crate::test_hooks::faulted(node.plan, node.id);
        if Self::REPORTS {
            let event = Event {
                node,
                state: State::of(node.phase()),
                fault: node.last_fault(),
            };
            log_value!(error, event);
            event.emit();
        }
    }

    fn fatal(&mut self, node: &'static TaskNode) {
        node.plan.fatal(node.own_blame());
    }

    fn member_changed(&mut self, _unbidden: bool) {
        #[cfg(feature = "pool")]
        crate::pool::consult(_unbidden);
    }
}

impl Plan {
    /// Ends the firmware over a fault that nothing else answers for.
    #[cold]
    #[inline(never)]
    pub(crate) fn fatal(&'static self, blame: Blame) -> ! {
        self.shared
            .flags
            .modify(GraphFlags::empty(), GraphFlags::FATAL);
        log_value!(error, "fatal: {}", self.fault(blame));
        if let Some(on_fatal) = self.extras.and_then(|extras| extras.on_fatal) {
            on_fatal(FatalFault(self, blame));
        }
        panic!("{}", LazyFault(self, blame))
    }
}

/// A fatal fault, on its way to the steps of ending the firmware that only some graphs have.
#[derive(Clone, Copy)]
pub struct FatalFault(&'static Plan, Blame);

impl FatalFault {
    /// Writes it to the crash record.
    pub fn record(self) {
        if let Some(crash) = self.0.extras().crash {
            let error_code = self.0.node(self.1.id).handle.error_code.get();
            crash.end_row_if_stable();
            crash.record_fault(self.1.id, self.1.code.pack(), error_code);
        }
    }

    pub fn hand_to(self, on_fatal: fn(crate::Fault) -> !) -> ! {
        on_fatal(self.0.fault(self.1))
    }
}
