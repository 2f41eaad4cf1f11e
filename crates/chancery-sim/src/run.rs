//! The main loop: poll until idle, then jump to the next deadline.

use std::future::poll_fn;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::pin::pin;

use embassy_time::Instant;

use crate::clock::now;
use crate::executor::Executor;
use crate::limits::readable;
use crate::machine::Machine;
use crate::sim::Sim;
use crate::task::JoinHandle;
use crate::{promises, seed};

/// Runs `body` as a task on the main executor, in virtual time, and returns its output.
///
/// Tasks that are still alive then are neither polled again nor dropped.
///
/// ```
/// use embassy_time::{Instant, Timer};
///
/// let woke_at: Instant = chancery_sim::run(async |_sim| {
///     Timer::after_secs(3600).await;
///     Instant::now()
/// });
/// assert_eq!(woke_at.as_secs(), 3600);
/// ```
///
/// # Panics
///
/// If a task panics; on a deadlock, a spin or the time limit; if `CHANCERY_SEED` is not a number;
/// and on a second call in one process. For tests, use [`macro@crate::test`].
#[track_caller]
pub fn run<T: 'static>(body: impl AsyncFnOnce(Sim) -> T + 'static) -> T {
    let machine: &'static Machine = Machine::install();
    if let Some(seed) = seed::from_environment().unwrap_or_else(|error| panic!("{error}")) {
        machine.dice.reseed(seed);
    }
    let task: JoinHandle<T> = spawn_body(machine, body);
    catch_unwind(AssertUnwindSafe(|| run_to_end(machine, &task))).unwrap_or_else(|panic| {
        report_failure(machine);
        resume_unwind(panic)
    })
}

fn spawn_body<T: 'static>(
    machine: &'static Machine,
    body: impl AsyncFnOnce(Sim) -> T + 'static,
) -> JoinHandle<T> {
    let task: JoinHandle<T> = Executor::MAIN.spawn(async move {
        let mut future = pin!(body(Sim::new()));
        poll_fn(|context| {
            machine.body.remember(context.waker());
            machine.limits.note_body_poll();
            future.as_mut().poll(context)
        })
        .await
    });
    // The first pass polls only the body, so it must not count.
    machine.scheduler.executor(Executor::MAIN).forget_pend();
    machine.body.make_due();
    task
}

fn run_to_end<T>(machine: &Machine, body: &JoinHandle<T>) -> T {
    loop {
        assert!(
            !machine.scheduler.has_crashed(),
            "a task or an interrupt panicked, and the code that it preempted caught the panic"
        );
        if let Some(output) = body.take_output() {
            return output;
        }
        if !machine.step() {
            await_next_event(machine);
        }
    }
}

/// What happens when no core can go on at this instant.
fn await_next_event(machine: &Machine) {
    let burn_end: Option<Instant> = machine.scheduler.next_burn_end();
    if burn_end.is_none() && machine.watch.checks_promises.get() {
        promises::check_status(&machine.watch);
    }
    // A burning core is not idle, so those who wait for idleness come after it.
    if burn_end.is_none()
        && let Some(waker) = machine.idle_waiters.release_one(now())
    {
        return machine.wake(waker);
    }
    let other: Option<Instant> = burn_end.or_else(|| machine.idle_waiters.next_deadline());
    let timer: Option<Instant> = machine.timers.next_deadline();
    let Some(earliest) = timer.into_iter().chain(other).min() else {
        panic!("deadlock: the body has not finished, no task can run and no timer is set");
    };
    let idle = earliest.saturating_duration_since(now());
    if !machine.explorer.strike_within(machine, idle) {
        machine.advance_to(earliest);
    }
}

fn report_failure(machine: &Machine) {
    let schedule: String = match machine.dice.seed() {
        Some(seed) => format!("with seed {seed}"),
        None => String::from("unseeded"),
    };
    eprintln!(
        "the simulation failed at {:?} of virtual time, after {} passes, {schedule}",
        readable(now() - Instant::MIN),
        machine.scheduler.polls()
    );
    eprint!("{}", machine.watch.report());
    for note in machine.failure_notes.take() {
        eprintln!("{}", note());
    }
}
