//! What a test body can do to the simulated device.

use embassy_executor::Spawner;
use embassy_time::{Duration, Instant};

use crate::clock::now;
use crate::executor::Executor;
use crate::machine::Machine;
use crate::task::JoinHandle;

/// The handle of the running simulation. Any task may hold a copy.
///
/// ```
/// chancery_sim::run(async |sim| {
///     let answer = sim.spawn(async move { sim.interrupt(|| 42) });
///     assert_eq!(answer.await, 42);
/// });
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Sim(());

impl Sim {
    pub(crate) fn new() -> Self {
        Self(())
    }

    /// The spawner of the main executor, as `#[embassy_executor::main]` would pass it.
    ///
    /// ```
    /// chancery_sim::run(async |sim| {
    ///     #[embassy_executor::task]
    ///     async fn blink() {}
    ///
    ///     sim.spawner().spawn(blink().unwrap());
    ///     sim.settle().await;
    ///     assert_eq!(sim.polls(), 1);
    /// });
    /// ```
    pub fn spawner(self) -> Spawner {
        Executor::MAIN.local_spawner()
    }

    /// Runs `future` as a task of its own on the main executor.
    ///
    /// ```
    /// chancery_sim::run(async |sim| {
    ///     assert_eq!(sim.spawn(async { 6 * 7 }).await, 42);
    /// });
    /// ```
    pub fn spawn<F: Future + 'static>(self, future: F) -> JoinHandle<F::Output> {
        Executor::MAIN.spawn(future)
    }

    /// The interrupt executor of that priority on core 0; the same one at every call.
    ///
    /// Every tier preempts thread mode, and a greater priority preempts a lesser. A tier that is
    /// woken from below runs inside the call that woke it, or when the critical section ends.
    ///
    /// ```
    /// chancery_sim::run(async |sim| {
    ///     let task = sim.tier(1).spawn(async {});
    ///     assert!(task.is_finished());
    /// });
    /// ```
    pub fn tier(self, priority: u8) -> Executor {
        Executor::MAIN.tier(priority)
    }

    /// The thread-mode executor of the second core; the same one at every call.
    ///
    /// ```
    /// chancery_sim::run(async |sim| {
    ///     let core = sim.core().spawn(async { chancery_sim::current_core() });
    ///     assert_eq!(core.await, 1);
    /// });
    /// ```
    pub fn core(self) -> Executor {
        self.nth_core(1)
    }

    /// The thread-mode executor of any core. That of core 0 is the main executor.
    ///
    /// ```
    /// chancery_sim::run(async |sim| {
    ///     assert_eq!(sim.nth_core(0).id(), sim.spawner().executor_id() as u32);
    /// });
    /// ```
    pub fn nth_core(self, index: usize) -> Executor {
        Executor::thread_mode(index)
    }

    /// Returns when every executor is idle. No time passes, unless a task calls [`burn`].
    ///
    /// ```
    /// chancery_sim::run(async |sim| {
    ///     let task = sim.spawn(embassy_futures::yield_now());
    ///     sim.settle().await;
    ///     assert!(task.is_finished());
    /// });
    /// ```
    pub async fn settle(self) {
        self.advance(Duration::MIN).await;
    }

    /// Lets `duration` pass, and then settles. Timers that are due at the very end fire too.
    ///
    /// ```
    /// use embassy_time::{Duration, Timer};
    ///
    /// chancery_sim::run(async |sim| {
    ///     let task = sim.spawn(Timer::after_secs(5));
    ///     sim.advance(Duration::from_secs(5)).await;
    ///     assert!(task.is_finished());
    /// });
    /// ```
    pub async fn advance(self, duration: Duration) {
        let end: Instant = now().saturating_add(duration);
        Machine::current().idle_waiters.wait(end).await;
    }

    /// How many executor passes have polled something.
    ///
    /// A pass that only resumes the body from [`settle`](Self::settle),
    /// [`advance`](Self::advance), a timer or a [`JoinHandle`] is not counted. Any other wake of
    /// the body, such as a signal or a yield, cannot be told from a task's, and counts.
    ///
    /// ```
    /// use embassy_time::Duration;
    ///
    /// chancery_sim::run(async |sim| {
    ///     sim.spawn(std::future::pending::<()>());
    ///     sim.settle().await;
    ///     let before = sim.polls();
    ///     sim.advance(Duration::from_secs(3600)).await;
    ///     assert_eq!(sim.polls(), before);
    /// });
    /// ```
    pub fn polls(self) -> u64 {
        Machine::current().scheduler.polls()
    }

    /// The earliest armed timer, the body's included.
    ///
    /// As on a device, dropping a `Timer` does not disarm it.
    ///
    /// ```
    /// use embassy_time::{Instant, Timer};
    ///
    /// chancery_sim::run(async |sim| {
    ///     assert_eq!(sim.next_deadline(), None);
    ///     sim.spawn(Timer::after_secs(5));
    ///     sim.settle().await;
    ///     assert_eq!(sim.next_deadline(), Some(Instant::from_secs(5)));
    /// });
    /// ```
    pub fn next_deadline(self) -> Option<Instant> {
        Machine::current().timers.next_deadline()
    }

    /// Runs `handler` as the highest interrupt of the caller's core, and then the tiers it woke.
    ///
    /// ```
    /// chancery_sim::run(async |sim| {
    ///     let task = sim.interrupt(|| {
    ///         let task = sim.tier(255).spawn(async {});
    ///         assert!(!task.is_finished());
    ///         task
    ///     });
    ///     assert!(task.is_finished());
    /// });
    /// ```
    ///
    /// # Panics
    ///
    /// Inside a critical section.
    #[track_caller]
    pub fn interrupt<T>(self, handler: impl FnOnce() -> T) -> T {
        Machine::current().interrupt(handler)
    }

    /// Starts the clock at `instant` instead of zero. The time limit counts from there.
    ///
    /// ```
    /// use embassy_time::{Duration, Instant};
    ///
    /// chancery_sim::run(async |sim| {
    ///     sim.start_at(Instant::from_ticks(u32::MAX.into()));
    ///     sim.advance(Duration::from_ticks(1)).await;
    ///     assert_eq!(Instant::now().as_ticks(), 1 << 32);
    /// });
    /// ```
    ///
    /// # Panics
    ///
    /// If time has passed or a timer is set.
    pub fn start_at(self, instant: Instant) {
        Machine::current().start_clock_at(instant);
    }

    /// Interleaves cores at random from here on, in the same way for the same `seed`.
    ///
    /// Another core may then also run whenever a critical section ends. This replaces a seed from
    /// the `CHANCERY_SEED` environment variable.
    ///
    /// ```
    /// chancery_sim::run(async |sim| {
    ///     sim.shuffle(7);
    ///     assert_eq!(sim.seed(), Some(7));
    /// });
    /// ```
    pub fn shuffle(self, seed: u64) {
        Machine::current().dice.reseed(seed);
    }

    /// The seed of the schedule, from [`shuffle`](Self::shuffle) or `CHANCERY_SEED`.
    pub fn seed(self) -> Option<u64> {
        Machine::current().dice.seed()
    }

    /// Sets how many passes at one instant are a spin; 1,000,000 by default.
    ///
    /// Each poll of the body restarts the count, and the body's polls have the same limit.
    ///
    /// ```
    /// chancery_sim::run(async |sim| {
    ///     sim.set_spin_limit(10);
    ///     sim.spawn(embassy_futures::yield_now()).await;
    /// });
    /// ```
    pub fn set_spin_limit(self, passes: u64) {
        Machine::current().limits.spin_limit.set(passes);
    }

    /// Sets how much virtual time the body may take in all; 24 hours by default.
    ///
    /// ```
    /// use embassy_time::Duration;
    ///
    /// chancery_sim::run(async |sim| {
    ///     let week = Duration::from_secs(7 * 24 * 3600);
    ///     sim.set_time_limit(week);
    ///     sim.advance(week).await;
    /// });
    /// ```
    pub fn set_time_limit(self, limit: Duration) {
        Machine::current().limits.time_limit.set(limit);
    }

    /// Adds the text that `note` returns to the report that is printed if the simulation fails.
    ///
    /// ```
    /// chancery_sim::run(async |sim| {
    ///     sim.on_failure(move || format!("next timer: {:?}", sim.next_deadline()));
    /// });
    /// ```
    pub fn on_failure(self, note: impl FnOnce() -> String + 'static) {
        let notes = &Machine::current().failure_notes;
        notes.borrow_mut().push(Box::new(note));
    }
}

/// Keeps the caller's core busy for `duration`, as slow code in a poll or a `Drop` would.
///
/// Timers fire meanwhile. Outside a critical section, other cores run and higher tiers preempt;
/// time spent preempted does not count.
///
/// ```
/// use embassy_time::{Duration, Timer};
///
/// chancery_sim::run(async |sim| {
///     let tick = sim.tier(1).spawn(Timer::after_secs(1));
///     chancery_sim::burn(Duration::from_secs(2));
///     assert!(tick.is_finished());
/// });
/// ```
///
/// # Panics
///
/// Outside a simulation.
#[track_caller]
pub fn burn(duration: Duration) {
    Machine::current().burn(duration);
}

/// The index of the core that runs the caller; 0 outside a simulation.
///
/// ```
/// chancery_sim::run(async |sim| {
///     assert_eq!(chancery_sim::current_core(), 0);
///     assert_eq!(sim.core().spawn(async { chancery_sim::current_core() }).await, 1);
/// });
/// ```
pub fn current_core() -> usize {
    Machine::try_current()
        .and_then(|machine| machine.scheduler.running_core())
        .unwrap_or(0)
}
