//! Durations and deadlines in 32 bits, at any tick rate.

use embassy_time::{Duration, Instant, TICK_HZ};

/// A graph's unit of time: one tick, unless its longest duration needs a power of two of them.
#[derive(Clone, Copy)]
pub struct Clock {
    shift: u8,
}

impl Clock {
    pub const SLOT_TIMEOUT: u64 = Self::millis(100);
    pub const START_TIMEOUT: u64 = Self::millis(30_000);
    pub const ACK_TIMEOUT: u64 = Self::millis(2_000);
    pub const FIRST_BACKOFF: u64 = Self::millis(100);
    pub const LONGEST_BACKOFF: u64 = Self::millis(30_000);
    /// The longest duration that a graph may declare.
    pub const LIMIT: u64 = Self::millis(24 * 24 * 60 * 60 * 1000);

    /// Deadlines are compared as signed differences. Half of that range is kept as a margin.
    pub(crate) const HORIZON: u32 = 1 << 30;

    pub const DEFAULT: Self = Self::covering(&[]);

    /// Ticks in `millis`, rounded up.
    pub const fn millis(millis: u64) -> u64 {
        (millis as u128 * TICK_HZ as u128).div_ceil(1000) as u64
    }

    /// The finest clock that holds the defaults and each of `durations`, which are in ticks.
    pub const fn covering(mut durations: &[u64]) -> Self {
        let mut longest = Self::START_TIMEOUT;
        while let [first, rest @ ..] = durations {
            if *first > longest {
                longest = *first;
            }
            durations = rest;
        }
        let mut shift = 0;
        while (longest >> shift) + 2 >= Self::HORIZON as u64 {
            shift += 1;
        }
        Self { shift }
    }

    pub const fn is_coarse(self) -> bool {
        self.shift != Self::DEFAULT.shift
    }

    /// Units in `ticks`, rounded so that a wait is never short.
    pub const fn units(self, ticks: u64) -> u32 {
        // The start of a wait is rounded down to a whole unit.
        let margin = self.shift != 0 && ticks != 0;
        ticks.div_ceil(1 << self.shift) as u32 + margin as u32
    }

    /// A graph's clock, as a constant where its traits allow.
    #[inline(always)]
    pub(crate) fn of<const TRAITS: u32>(plan: &super::Plan) -> Self {
        if super::Traits::COARSE_CLOCK.any_in(TRAITS) {
            plan.extras().clock
        } else {
            Self::DEFAULT
        }
    }

    #[inline(always)]
    pub(crate) fn now(self) -> u64 {
        self.units_at(crate::wake::now())
    }

    #[inline(always)]
    pub(crate) fn units_at(self, instant: Instant) -> u64 {
        instant.as_ticks() >> self.shift
    }

    #[inline(always)]
    pub(crate) fn ticks(self, units: u64) -> u64 {
        units << self.shift
    }

    /// Units from `now` until `deadline`; 0 once it has passed.
    #[inline(always)]
    pub(crate) fn remaining(deadline: u32, now: u32) -> u32 {
        (deadline.wrapping_sub(now) as i32).max(0) as u32
    }
}

/// A const expression that stands for a duration. Traits cannot be called in constants, so the
/// two forms are told apart by inherent methods.
pub struct Span<T>(pub T);

#[diagnostic::on_unimplemented(
    message = "a duration is an integer of milliseconds or an `embassy_time::Duration`"
)]
pub trait Millis: Copy {}

macro_rules! millis {
    ($($integer:ty)*) => { $(impl Millis for $integer {})* };
}
millis!(u8 u16 u32 u64 usize i32 i64);

impl<T: Millis> Span<T> {
    /// The number, and whether it counts milliseconds rather than ticks.
    pub const fn parts(self) -> (T, bool) {
        (self.0, true)
    }
}

impl Span<Duration> {
    pub const fn parts(self) -> (u64, bool) {
        (self.0.as_ticks(), false)
    }
}

impl Span<()> {
    /// # Panics
    ///
    /// At compile time, if the duration is negative or over the limit.
    pub const fn ticks(number: i128, in_millis: bool) -> u64 {
        let ticks = if in_millis {
            (number * TICK_HZ as i128 + 999) / 1000
        } else {
            number
        };
        assert!(
            number >= 0 && ticks <= Clock::LIMIT as i128,
            "a duration must be between 0 and 24 days"
        );
        ticks as u64
    }
}
