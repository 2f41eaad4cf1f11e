//! Deciding when a pool grows and shrinks.

use core::cell::Cell;

use critical_section::Mutex;
use embassy_time::{Duration, Instant};

/// A pool's load and bounds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct PoolStats {
    /// Members that are up or on their way up.
    pub running: u8,
    /// Those of them that have work.
    pub busy: u8,
    /// As declared.
    pub min: u8,
    /// As declared.
    pub max: u8,
}

impl PoolStats {
    /// Running members that have no work.
    pub const fn idle(&self) -> u8 {
        self.running.saturating_sub(self.busy)
    }
}

/// A policy's answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum ScaleAction {
    /// Stay as it is.
    None,
    /// Start one more member.
    Grow,
    /// Stop one idle member.
    Shrink,
}

/// Decides a pool's size, one member at a time.
///
/// A policy is consulted after a bring-up, a change in a member's state or load,
/// [`request_scale`](crate::request_scale), and at its own deadline. It cannot do harm: an answer
/// beyond the pool's bounds is ignored, and so is one that undoes the last when nothing else has
/// changed.
///
/// ```
/// use chancery::{PoolStats, ScaleAction, ScalingPolicy};
/// use embassy_time::Instant;
///
/// /// Keeps exactly two members idle.
/// struct TwoSpare;
///
/// impl ScalingPolicy for TwoSpare {
///     fn decide(&self, stats: PoolStats, _now: Instant) -> ScaleAction {
///         match stats.idle() {
///             0 | 1 => ScaleAction::Grow,
///             2 => ScaleAction::None,
///             _ => ScaleAction::Shrink,
///         }
///     }
/// }
/// # let stats = PoolStats { running: 3, busy: 2, min: 1, max: 4 };
/// # assert_eq!(TwoSpare.decide(stats, Instant::MIN), ScaleAction::Grow);
/// ```
pub trait ScalingPolicy {
    /// What to do now. The pool is a static, so any memory needs interior mutability.
    fn decide(&self, stats: PoolStats, now: Instant) -> ScaleAction;

    /// When to be consulted again, even if nothing changes. A time that has passed is ignored.
    fn deferred_until(&self) -> Option<Instant> {
        None
    }
}

/// Never grows or shrinks. It is the policy of a pool that names none.
pub struct FixedSize;

impl ScalingPolicy for FixedSize {
    fn decide(&self, _stats: PoolStats, _now: Instant) -> ScaleAction {
        ScaleAction::None
    }
}

/// Grows as soon as no member is idle. While two or more are, sheds one each `cooldown`.
///
/// So it keeps one member idle, even in a pool with `min: 0`.
pub struct DeferredShrink {
    cooldown: Duration,
    /// `Instant::MAX` while there is no surplus.
    shrink_at: Mutex<Cell<Instant>>,
}

impl DeferredShrink {
    /// `cooldown` is how long a surplus must last before each shrink.
    pub const fn new(cooldown: Duration) -> Self {
        Self {
            cooldown,
            shrink_at: Mutex::new(Cell::new(Instant::MAX)),
        }
    }
}

impl ScalingPolicy for DeferredShrink {
    fn decide(&self, stats: PoolStats, now: Instant) -> ScaleAction {
        let surplus = |shed: u8| stats.idle() >= 2 + shed && stats.running - shed > stats.min;
        let after_cooldown = now.saturating_add(self.cooldown);
        let (action, shrink_at) = match self.deferred_until().unwrap_or(after_cooldown) {
            _ if stats.idle() == 0 && stats.running < stats.max => {
                (ScaleAction::Grow, Instant::MAX)
            }
            _ if !surplus(0) => (ScaleAction::None, Instant::MAX),
            due if now < due => (ScaleAction::None, due),
            _ if surplus(1) => (ScaleAction::Shrink, after_cooldown),
            _ => (ScaleAction::Shrink, Instant::MAX),
        };
        critical_section::with(|section| self.shrink_at.borrow(section).set(shrink_at));
        action
    }

    fn deferred_until(&self) -> Option<Instant> {
        let shrink_at = critical_section::with(|section| self.shrink_at.borrow(section).get());
        (shrink_at != Instant::MAX).then_some(shrink_at)
    }
}
