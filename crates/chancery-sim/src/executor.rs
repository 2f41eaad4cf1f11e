//! The public handle of one executor.

use std::fmt;

use embassy_executor::{SendSpawner, Spawner};

use crate::machine::Machine;
use crate::scheduler::{ExecutorState, Level};
use crate::task::{self, JoinHandle};

/// One executor of the simulated device: a core's thread mode, or a tier of a core.
///
/// ```
/// #[embassy_executor::task]
/// async fn radio() {
///     assert_eq!(chancery_sim::current_core(), 1);
/// }
///
/// chancery_sim::run(async |sim| {
///     let core = sim.core();
///     core.spawner().spawn(radio().unwrap());
///     sim.settle().await;
///     assert_eq!(core.polls(), 1);
///
///     let tier = core.tier(1);
///     assert_ne!(tier.id(), core.id());
///     assert_eq!(tier.spawn(async { chancery_sim::current_core() }).await, 1);
/// });
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Executor {
    pub(crate) core: usize,
    pub(crate) level: Level,
}

impl Executor {
    pub(crate) const MAIN: Self = Self::thread_mode(0);

    pub(crate) const fn thread_mode(core: usize) -> Self {
        let level: Level = Level::Thread;
        Self { core, level }
    }

    /// A spawner for `#[embassy_executor::task]` functions.
    pub fn spawner(self) -> SendSpawner {
        self.local_spawner().make_send()
    }

    /// Runs `future` as a task of its own on this executor. It need not be `Send`.
    pub fn spawn<F: Future + 'static>(self, future: F) -> JoinHandle<F::Output> {
        task::spawn(self.local_spawner(), future)
    }

    /// The tier of that priority on this executor's core. See [`Sim::tier`](crate::Sim::tier).
    pub fn tier(self, priority: u8) -> Self {
        let level: Level = Level::Tier(priority);
        Self { level, ..self }
    }

    /// The executor's id, as embassy's trace hooks give it.
    pub fn id(self) -> u32 {
        // The hooks truncate the address in the same way.
        self.state().raw.id() as u32
    }

    /// This executor's share of [`Sim::polls`](crate::Sim::polls).
    pub fn polls(self) -> u64 {
        self.state().polls.get()
    }

    /// The `Spawner` that a task on this executor would have. A graph that is given it first has
    /// this executor as its default.
    ///
    /// ```
    /// chancery_sim::run(async |sim| {
    ///     let tier = sim.tier(1);
    ///     assert_eq!(tier.local_spawner().executor_id() as u32, tier.id());
    /// });
    /// ```
    pub fn local_spawner(self) -> Spawner {
        self.state().raw.spawner()
    }

    fn state(self) -> &'static ExecutorState {
        Machine::current().scheduler.executor(self)
    }
}

impl fmt::Display for Executor {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.level {
            Level::Tier(priority) => write!(formatter, "tier {priority} of core {}", self.core),
            _ => write!(formatter, "the thread-mode executor of core {}", self.core),
        }
    }
}
