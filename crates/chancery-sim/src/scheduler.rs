//! Decides which executor runs. Cores take turns, and on each core preemption is a nested call.

use std::cell::{Cell, Ref, RefCell};
use std::ptr;

use embassy_executor::raw;
use embassy_time::{Duration, Instant};

use crate::clock::now;
use crate::cpu::{Core, Pause};
use crate::critical::in_critical_section;
use crate::executor::Executor;
use crate::machine::Machine;

/// What a core is running. A later variant preempts an earlier one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Level {
    Idle,
    Thread,
    Tier(u8),
    Interrupt,
}

pub(crate) struct ExecutorState {
    name: Executor,
    core: &'static Core,
    pub(crate) raw: raw::Executor,
    /// Its address is the pender's context.
    pended: &'static Cell<bool>,
    pub(crate) polls: Cell<u64>,
}

impl ExecutorState {
    pub(crate) fn forget_pend(&self) {
        self.pended.set(false);
    }
}

#[derive(Default)]
pub(crate) struct Scheduler {
    cores: RefCell<Vec<&'static Core>>,
    /// The core that has the host thread; none while the main loop has it.
    running: Cell<Option<&'static Core>>,
    /// Where in `cores` the round robin goes on.
    next_turn: Cell<usize>,
    /// A panic has unwound through an executor, which cannot be polled again.
    crashed: Cell<bool>,
}

impl Scheduler {
    /// The executor of that name, which is created on first use.
    pub(crate) fn executor(&self, name: Executor) -> &'static ExecutorState {
        let core: &'static Core = self.core(name.core);
        let mut executors = core.executors.borrow_mut();
        if let Some(executor) = executors.iter().find(|executor| executor.name == name) {
            return executor;
        }
        let pended: &'static Cell<bool> = Box::leak(Box::default());
        let executor: &'static ExecutorState = Box::leak(Box::new(ExecutorState {
            name,
            core,
            raw: raw::Executor::new(pended.as_ptr().cast()),
            pended,
            polls: Cell::new(0),
        }));
        executors.push(executor);
        executor
    }

    pub(crate) fn running_core(&self) -> Option<usize> {
        self.running.get().map(|core| core.index)
    }

    pub(crate) fn polls(&self) -> u64 {
        let polls_of = |core: &&Core| -> u64 {
            let executors = core.executors.borrow();
            executors.iter().map(|executor| executor.polls.get()).sum()
        };
        self.cores.borrow().iter().map(polls_of).sum()
    }

    pub(crate) fn has_crashed(&self) -> bool {
        self.crashed.get()
    }

    /// When the first of the burns in progress ends.
    pub(crate) fn next_burn_end(&self) -> Option<Instant> {
        let burn_end = |core: &&Core| match core.pause.get() {
            Pause::BurningUntil(end) => Some(end),
            Pause::BetweenPasses | Pause::GivingWay => None,
        };
        self.cores.borrow().iter().filter_map(burn_end).min()
    }

    fn core(&self, index: usize) -> &'static Core {
        let mut cores = self.cores.borrow_mut();
        if let Some(core) = cores.iter().find(|core| core.index == index) {
            return core;
        }
        let core: &'static Core = Box::leak(Box::new(Core::new(index)));
        cores.push(core);
        core
    }

    fn pend(&self, context: *mut ()) {
        for core in self.cores.borrow().iter() {
            for executor in core.executors.borrow().iter() {
                if ptr::addr_eq(executor.pended, context) {
                    return executor.pended.set(true);
                }
            }
        }
        panic!("an executor that the simulation does not own was woken: take executors from `Sim`");
    }

    fn may_switch(&self) -> bool {
        !in_critical_section() && !std::thread::panicking() && !self.crashed.get()
    }

    #[track_caller]
    fn calling_core(&self) -> &'static Core {
        let core: Option<&'static Core> = self.running.get();
        core.expect("the simulation has ended")
    }

    /// Runs `code` on `core` at `level`, on top of whatever that core was doing.
    fn run_at<T>(&self, core: &'static Core, level: Level, code: impl FnOnce() -> T) -> T {
        let outer_level: Level = core.level.replace(level);
        let preempted_before: Duration = core.preempted.get();
        let began: Instant = now();

        let crash_guard = CrashGuard(&self.crashed);
        let output: T = code();
        std::mem::forget(crash_guard);

        core.preempted.set(preempted_before + (now() - began));
        core.level.set(outer_level);
        output
    }
}

/// Dropped only by a panic.
struct CrashGuard<'a>(&'a Cell<bool>);

impl Drop for CrashGuard<'_> {
    fn drop(&mut self) {
        self.0.set(true);
    }
}

impl Machine {
    /// Gives one core a turn. Returns whether any could use it.
    pub(crate) fn step(&self) -> bool {
        let Some(core) = self.choose_core() else {
            return false;
        };
        self.scheduler.running.set(Some(core));
        core.resume();
        self.scheduler.running.set(None);
        true
    }

    pub(crate) fn run_next_pass(&self, core: &Core) {
        if let Some(executor) = self.runnable_on(core) {
            self.run_pass(executor);
        }
    }

    pub(crate) fn leave_critical_section(&self) {
        if let Some(core) = self.scheduler.running.get()
            && self.dice.seed().is_some()
            && self.scheduler.may_switch()
        {
            core.suspend(Pause::GivingWay);
        }
        self.preempt();
    }

    #[track_caller]
    pub(crate) fn interrupt<T>(&self, handler: impl FnOnce() -> T) -> T {
        assert!(
            !in_critical_section(),
            "an interrupt cannot run inside a critical section"
        );
        let core: &'static Core = self.scheduler.calling_core();
        let output: T = self.scheduler.run_at(core, Level::Interrupt, handler);
        self.preempt();
        output
    }

    #[track_caller]
    pub(crate) fn burn(&self, duration: Duration) {
        // A second panic, from a destructor that runs into a limit, would abort the process.
        if std::thread::panicking() {
            return;
        }
        let core: &'static Core = self.scheduler.calling_core();
        let own_time = || -> Instant { now() - core.preempted.get() };
        let done: Instant = own_time().saturating_add(duration);
        while own_time() < done {
            let end: Instant = now().saturating_add(done - own_time());
            if self.scheduler.may_switch() {
                core.suspend(Pause::BurningUntil(end));
                self.preempt();
            } else {
                self.advance_to(end);
            }
        }
    }

    /// Runs the pended tiers that outrank the caller, on the caller's core.
    fn preempt(&self) {
        let Some(core) = self.scheduler.running.get() else {
            return;
        };
        self.run_next_pass(core);
        while self.runnable_on(core).is_some() {
            // A tier that keeps waking itself may be waiting for another core.
            core.suspend(Pause::GivingWay);
            self.run_next_pass(core);
        }
    }

    fn choose_core(&self) -> Option<&'static Core> {
        let cores: Ref<'_, Vec<&'static Core>> = self.scheduler.cores.borrow();
        let mut ready = (0..cores.len()).filter(|&turn| self.can_go_on(cores[turn]));
        let first: usize = ready.clone().next()?;
        let chosen: Option<usize> = match self.dice.roll(ready.clone().count()) {
            Some(roll) => ready.nth(roll),
            None => ready.find(|&turn| turn >= self.scheduler.next_turn.get()),
        };
        let turn: usize = chosen.unwrap_or(first);
        self.scheduler.next_turn.set(turn + 1);
        Some(cores[turn])
    }

    fn can_go_on(&self, core: &Core) -> bool {
        match core.pause.get() {
            Pause::GivingWay => true,
            Pause::BurningUntil(end) if end <= now() => true,
            Pause::BurningUntil(_) | Pause::BetweenPasses => self.runnable_on(core).is_some(),
        }
    }

    /// The highest executor of `core` that has work and outranks what that core is running.
    fn runnable_on(&self, core: &Core) -> Option<&'static ExecutorState> {
        let mut best: Option<&'static ExecutorState> = None;
        for &executor in core.executors.borrow().iter() {
            let to_beat: Level = best.map_or(core.level.get(), |best| best.name.level);
            if self.has_work(executor) && executor.name.level > to_beat {
                best = Some(executor);
            }
        }
        best.filter(|_| self.scheduler.may_switch())
    }

    fn has_work(&self, executor: &ExecutorState) -> bool {
        executor.pended.get() || (self.body.is_due() && executor.name == Executor::MAIN)
    }

    fn run_pass(&self, executor: &'static ExecutorState) {
        let name: Executor = executor.name;
        self.scheduler.run_at(executor.core, name.level, || {
            self.limits.note_pass(&name);
            if executor.pended.get() {
                executor.polls.update(|polls| polls + 1);
            }
            if name == Executor::MAIN {
                self.body.enqueue_if_due();
            }
            executor.forget_pend();
            // SAFETY: `poll` must not be re-entered for one executor. Every caller takes it from
            // `runnable_on`, which needs it to outrank its core, and `run_at` keeps the core at
            // this executor's level or above until `poll` returns.
            unsafe { executor.raw.poll() };
        });
    }
}

// SAFETY: embassy-executor declares this symbol with this signature, and defines it only under a
// platform feature, in which case linking fails.
#[unsafe(export_name = "__pender")]
fn pender(context: *mut ()) {
    let machine: &Machine = Machine::current();
    machine.scheduler.pend(context);
    machine.preempt();
}
