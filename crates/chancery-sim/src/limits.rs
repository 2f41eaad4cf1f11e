//! Turns a simulation that would never end into a failure that says why.

use std::cell::Cell;
use std::fmt::Display;

use embassy_time::{Duration, Instant};

/// Far above any honest burst of work, and reached in about a second by a debug build.
const DEFAULT_SPIN_LIMIT: u64 = 1_000_000;
const DEFAULT_TIME_LIMIT: Duration = Duration::from_secs(24 * 60 * 60);
/// Only a loop that waits for the clock reads it this often in one pass.
const CLOCK_READ_LIMIT: u64 = 10_000_000;

pub(crate) struct Limits {
    pub(crate) spin_limit: Cell<u64>,
    pub(crate) time_limit: Cell<Duration>,
    started_at: Cell<Instant>,
    /// Counted apart, so that a body may drive many cycles at one instant, each of many passes.
    passes_since_body_poll: Cell<u64>,
    body_polls: Cell<u64>,
    clock_reads: Cell<u64>,
}

impl Limits {
    pub(crate) fn new() -> Self {
        Self {
            spin_limit: Cell::new(DEFAULT_SPIN_LIMIT),
            time_limit: Cell::new(DEFAULT_TIME_LIMIT),
            started_at: Cell::new(Instant::MIN),
            passes_since_body_poll: Cell::new(0),
            body_polls: Cell::new(0),
            clock_reads: Cell::new(0),
        }
    }

    pub(crate) fn count_time_from(&self, instant: Instant) {
        self.started_at.set(instant);
    }

    pub(crate) fn note_time_moving_to(&self, instant: Instant) {
        let limit: Duration = self.time_limit.get();
        assert!(
            instant - self.started_at.get() <= limit,
            "time limit: the body has not finished within {:?} of virtual time. \
             If it needs longer, call `Sim::set_time_limit`.",
            readable(limit)
        );
        self.passes_since_body_poll.set(0);
        self.body_polls.set(0);
        self.clock_reads.set(0);
    }

    pub(crate) fn note_pass(&self, executor: &dyn Display) {
        self.clock_reads.set(0);
        self.count_toward_spin(&self.passes_since_body_poll, executor);
    }

    pub(crate) fn note_body_poll(&self) {
        self.passes_since_body_poll.set(0);
        self.count_toward_spin(&self.body_polls, &"the body");
    }

    pub(crate) fn note_clock_read(&self) {
        if count_exceeds(&self.clock_reads, CLOCK_READ_LIMIT) {
            panic!(
                "busy wait: the clock was read {CLOCK_READ_LIMIT} times in one pass. Virtual time \
                 stands still in a poll: use `chancery_sim::burn` in place of a blocking delay."
            );
        }
    }

    fn count_toward_spin(&self, counter: &Cell<u64>, culprit: &dyn Display) {
        let limit: u64 = self.spin_limit.get();
        if count_exceeds(counter, limit) {
            panic!(
                "spin: {culprit} is still being woken after {limit} passes with no time passing. \
                 If that much work is intended, call `Sim::set_spin_limit`."
            );
        }
    }
}

/// Counts one more. Past the limit it starts again, so that destructors can run during the panic.
fn count_exceeds(counter: &Cell<u64>, limit: u64) -> bool {
    let exceeded: bool = counter.get() >= limit;
    counter.set(if exceeded { 0 } else { counter.get() + 1 });
    exceeded
}

/// For messages. embassy's own conversions overflow on long durations.
pub(crate) fn readable(duration: Duration) -> std::time::Duration {
    let nanos: u128 = u128::from(duration.as_ticks()) * 1_000_000_000;
    std::time::Duration::from_nanos_u128(nanos / u128::from(embassy_time::TICK_HZ))
}
