//! What the workers do between starting and stopping. It is the same with and without a supervisor.

use core::cell::RefCell;
use core::future::{pending, poll_fn};
use core::task::{Poll, Waker};

use critical_section::Mutex;
use embassy_futures::select::{Either, select};
use embassy_sync::blocking_mutex::raw::CriticalSectionRawMutex;
use embassy_sync::signal::Signal;
use embassy_time::Timer;

use crate::graph::NODE_COUNT;
use crate::probe::Word;

/// Waits for an event that never comes.
pub fn idle() -> impl Future<Output = ()> {
    pending()
}

/// Something that the script makes the last node suffer.
pub enum Mishap {
    Error,
    Hang,
}

pub static MISHAP: Signal<CriticalSectionRawMutex, Mishap> = Signal::new();

/// Calls `beat` every second, until a mishap. Returns an error code.
pub async fn tick<const I: usize>(beat: impl Fn()) -> u8 {
    loop {
        beat();
        // The time driver walks its timers in a critical section, which would hide the supervisor's.
        if cfg!(one_timer) && I != NODE_COUNT - 1 {
            pending::<()>().await;
        }
        match select(Timer::after_secs(1), poll_fn(|cx| poll_mishap(I, cx))).await {
            Either::First(()) => {}
            Either::Second(Mishap::Error) => return 1,
            Either::Second(Mishap::Hang) => pending().await,
        }
    }
}

#[inline(never)]
fn poll_mishap(worker: usize, context: &mut core::task::Context) -> Poll<Mishap> {
    if worker != NODE_COUNT - 1 {
        return Poll::Pending;
    }
    core::pin::pin!(MISHAP.wait()).poll(context)
}

static RUNNERS: Mutex<RefCell<[Option<Waker>; NODE_COUNT]>> =
    Mutex::new(RefCell::new([const { None }; NODE_COUNT]));

/// How many more polls the relay will cause.
pub static LEGS_LEFT: Word = Word::new();

/// Wakes the next worker in a ring whenever it is polled, so that each pass polls one task.
pub fn relay<const I: usize>() -> impl Future<Output = ()> {
    poll_fn(|context| {
        run_leg(I, context.waker());
        Poll::Pending
    })
}

#[inline(never)]
fn run_leg(worker: usize, waker: &Waker) {
    critical_section::with(|cs| RUNNERS.borrow_ref_mut(cs)[worker] = Some(waker.clone()));
    if LEGS_LEFT.get() > 0 {
        LEGS_LEFT.set(LEGS_LEFT.get() - 1);
    }
    if LEGS_LEFT.get() > 0 {
        wake_runner((worker + 1) % NODE_COUNT);
    }
}

pub fn wake_runner(worker: usize) {
    let waker = critical_section::with(|cs| RUNNERS.borrow_ref_mut(cs)[worker].take());
    waker.unwrap().wake();
}
