//! One simulated core: a stack of its own, so that it can be set aside in the middle of a poll.

use std::cell::{Cell, RefCell};
use std::ptr;

use corosensei::stack::DefaultStack;
use corosensei::{Coroutine, Yielder};
use embassy_time::{Duration, Instant};

use crate::machine::Machine;
use crate::scheduler::{ExecutorState, Level};

/// Debug builds copy large futures about the stack. Only the pages that are touched use memory.
const STACK_BYTES: usize = 64 << 20;

/// Why a core handed the host thread back.
#[derive(Clone, Copy)]
pub(crate) enum Pause {
    BetweenPasses,
    /// It could go on at once, and only lets other cores have a turn.
    GivingWay,
    BurningUntil(Instant),
}

pub(crate) struct Core {
    pub(crate) index: usize,
    pub(crate) level: Cell<Level>,
    /// Grows by the time for which the code now running on this core is preempted.
    pub(crate) preempted: Cell<Duration>,
    pub(crate) executors: RefCell<Vec<&'static ExecutorState>>,
    pub(crate) pause: Cell<Pause>,
    coroutine: RefCell<Coroutine<&'static Core, (), ()>>,
    yielder: Cell<*const Yielder<&'static Core, ()>>,
}

impl Core {
    pub(crate) fn new(index: usize) -> Self {
        let stack: DefaultStack = DefaultStack::new(STACK_BYTES).expect("no memory for a core");
        let coroutine = Coroutine::with_stack(stack, |yielder, core: &'static Core| {
            core.yielder.set(yielder);
            loop {
                Machine::current().run_next_pass(core);
                core.suspend(Pause::BetweenPasses);
            }
        });
        Self {
            index,
            level: Cell::new(Level::Idle),
            preempted: Cell::new(Duration::MIN),
            executors: RefCell::default(),
            pause: Cell::new(Pause::BetweenPasses),
            coroutine: RefCell::new(coroutine),
            yielder: Cell::new(ptr::null()),
        }
    }

    /// Runs this core until it suspends. Only the main loop calls it, so resumes never nest.
    pub(crate) fn resume(&'static self) {
        self.coroutine.borrow_mut().resume(self);
    }

    /// Hands the host thread back to the main loop, and returns at this core's next turn.
    pub(crate) fn suspend(&self, pause: Pause) {
        let is_running: bool = self.coroutine.try_borrow().is_err();
        assert!(is_running, "only the running core can suspend");
        self.pause.set(pause);
        // SAFETY: the coroutine is borrowed only during `resume`, so this call is on its stack.
        // It stored the pointer before running anything, and the yielder lives as long as it runs.
        unsafe { &*self.yielder.get() }.suspend(());
    }
}
