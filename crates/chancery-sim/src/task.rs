//! Runs any future as an embassy task of its own.

use std::cell::Cell;
use std::future::poll_fn;
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll, Waker};

use embassy_executor::Spawner;
use embassy_executor::raw::TaskStorage;

use crate::machine::Machine;

struct Progress<T> {
    polls: Cell<u64>,
    finished: Cell<bool>,
    output: Cell<Option<T>>,
    joiner: Cell<Option<Waker>>,
}

/// A spawned task. Await it for the task's output; dropping it leaves the task running.
///
/// ```
/// use embassy_time::Timer;
///
/// chancery_sim::run(async |sim| {
///     let mut task = sim.spawn(Timer::after_secs(1));
///     sim.settle().await;
///     assert_eq!((task.is_finished(), task.polls()), (false, 1));
///     (&mut task).await;
///     assert_eq!((task.is_finished(), task.polls()), (true, 2));
/// });
/// ```
pub struct JoinHandle<T> {
    progress: Rc<Progress<T>>,
    id: u32,
}

pub(crate) fn spawn<F: Future + 'static>(spawner: Spawner, future: F) -> JoinHandle<F::Output> {
    let progress: Rc<Progress<F::Output>> = Rc::new(Progress {
        polls: Cell::new(0),
        finished: Cell::new(false),
        output: Cell::new(None),
        joiner: Cell::new(None),
    });
    // embassy needs the storage for ever. Boxing the future keeps it out of what is leaked.
    let task = run_and_report(Box::pin(future), Rc::clone(&progress));
    let storage: &'static TaskStorage<_> = Box::leak(Box::new(TaskStorage::new()));
    let token = storage.spawn(|| task).expect("new storage is free");
    let id: u32 = token.id();
    spawner.spawn(token);
    JoinHandle { progress, id }
}

async fn run_and_report<F: Future>(mut future: Pin<Box<F>>, progress: Rc<Progress<F::Output>>) {
    let output: F::Output = poll_fn(|context| {
        progress.polls.update(|polls| polls + 1);
        future.as_mut().poll(context)
    })
    .await;
    // Report only after the drop, so that a joiner sees what the destructors did.
    drop(future);
    progress.output.set(Some(output));
    progress.finished.set(true);
    if let Some(joiner) = progress.joiner.take() {
        Machine::current().wake(joiner);
    }
}

impl<T> JoinHandle<T> {
    /// Whether the future has returned and been dropped.
    pub fn is_finished(&self) -> bool {
        self.progress.finished.get()
    }

    /// How often the future has been polled.
    pub fn polls(&self) -> u64 {
        self.progress.polls.get()
    }

    /// The task's id, as embassy's trace hooks give it.
    pub fn id(&self) -> u32 {
        self.id
    }

    pub(crate) fn take_output(&self) -> Option<T> {
        self.progress.output.take()
    }
}

impl<T> Future for JoinHandle<T> {
    type Output = T;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<T> {
        if self.is_finished() {
            return Poll::Ready(self.take_output().expect("a task was joined twice"));
        }
        self.progress.joiner.set(Some(context.waker().clone()));
        Poll::Pending
    }
}
