//! What the firmware tests share. It does not use Chancery, so the boards' own tests can use it too.
#![no_std]

use core::cell::RefCell;
use core::fmt::Debug;

use critical_section::Mutex;
use embassy_time::{Duration, Instant, Timer};
use heapless::Vec;

const JOURNAL_CAPACITY: usize = 32;

/// Events, in the order in which they happened on any core or tier.
pub struct Journal<E>(Mutex<RefCell<Vec<E, JOURNAL_CAPACITY>>>);

impl<E: Debug + PartialEq> Journal<E> {
    /// An empty journal.
    pub const fn new() -> Self {
        Self(Mutex::new(RefCell::new(Vec::new())))
    }

    /// Appends `event`.
    pub fn record(&self, event: E) {
        critical_section::with(|cs| self.0.borrow_ref_mut(cs).push(event))
            .expect("the journal is full");
    }

    /// Asserts that exactly `expected` has happened since the last call.
    #[track_caller]
    pub fn expect(&self, expected: &[E]) {
        let events = critical_section::with(|cs| self.0.take(cs));
        assert_eq!(events.as_slice(), expected);
    }
}

impl<E: Debug + PartialEq> Default for Journal<E> {
    fn default() -> Self {
        Self::new()
    }
}

/// Executes `count` instructions. Under QEMU's virtual time, that takes a known time of the
/// processor, however often it is interrupted.
#[inline(always)]
pub fn execute_instructions(count: u32) {
    // SAFETY: it changes only its register and the flags.
    unsafe {
        core::arch::asm!(
            "2: subs {0}, #1",
            "bne 2b",
            inout(reg) count / 2 => _,
            options(nomem, nostack),
        );
    }
}

/// Asserts that `actual` is within `percent` of `expected`.
#[track_caller]
pub fn assert_near(actual: u64, expected: u64, percent: u64) {
    assert!(
        actual.abs_diff(expected) * 100 <= expected * percent,
        "{actual} is not within {percent}% of {expected}"
    );
}

/// Checks a board's clock against the count of instructions, and its alarm against its clock.
pub async fn check_time_driver(nanos_per_instruction: u64) {
    const INSTRUCTIONS: u32 = 1_000_000;
    let began = Instant::now();
    execute_instructions(INSTRUCTIONS);
    let expected_micros = u64::from(INSTRUCTIONS) * nanos_per_instruction / 1_000;
    assert_near(began.elapsed().as_micros(), expected_micros, 1);

    for micros in [1, 2, 50, 1_000, 20_000] {
        let deadline = Instant::now() + Duration::from_micros(micros);
        Timer::at(deadline).await;
        let late = Instant::now().checked_duration_since(deadline);
        let late = late.expect("a timer rang early");
        assert!(
            late.as_micros() < 300,
            "a timer of {micros} us rang {late} late"
        );
    }
}
