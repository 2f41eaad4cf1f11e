//! Consulting the pools when something has changed, and recording what they want.

use core::future::poll_fn;
use core::task::{Poll, Waker};

use embassy_executor::Spawner;
use embassy_time::Instant;

use super::{Pool, PoolAction};
use crate::Supervisor;
use crate::cell::{Byte, Half, packed_enum};
use crate::engine::Wish;
use crate::plan::GraphFlags;
use crate::seat::Seat;

struct Scale {
    drivers: Seat,
    /// Counts the changes that no pool brought about itself. Written in critical sections.
    news: Half,
    /// For [`wait_scale`].
    requested: Byte<bool>,
}

static SCALE: Scale = Scale {
    drivers: Seat::new(),
    news: Half::new(),
    requested: Byte::new(),
};

/// Has every pool consulted. `news` says that the cause is not a pool's own growth or shrink.
#[inline(never)]
pub(crate) fn consult(news: bool) {
    critical_section::with(|_| {
        SCALE.news.add(news.into());
        SCALE.requested.set(true);
    });
    SCALE.drivers.wake();
}

/// Completes once anything has happened that a pool's policy should hear of.
///
/// It is for a loop that evaluates the pools by hand; [`Supervisor::run_pools`] does not need it.
pub async fn wait_scale() {
    poll_fn(|context| {
        SCALE.drivers.register(context.waker());
        if SCALE.requested.modify(true, false) {
            Poll::Ready(())
        } else {
            Poll::Pending
        }
    })
    .await;
}

packed_enum! {
    enum Direction {
        Neither,
        Grew,
        Shrank,
    }
}

/// What a pool keeps in RAM.
#[doc(hidden)]
pub struct PoolState {
    /// How many of its queues hold a job. Written in critical sections.
    pub(super) backlogs: Byte,
    last_move: Byte<Direction>,
    /// Its policy has named a time that had not come yet.
    deferred: Byte<bool>,
    /// [`Scale::news`] at the last move.
    news: Half,
}

impl PoolState {
    #[expect(
        clippy::new_without_default,
        reason = "only generated statics make one"
    )]
    pub const fn new() -> Self {
        Self {
            backlogs: Byte::new(),
            last_move: Byte::new(),
            deferred: Byte::new(),
            news: Half::new(),
        }
    }

    pub(super) fn has_backlog(&self) -> bool {
        self.backlogs.get() != 0
    }

    /// A policy that undid its last move for no new reason would do so for ever.
    fn permits(&self, direction: Direction, news: u16) -> bool {
        let permitted = self.news.get() != news
            || [Direction::Neither, direction].contains(&self.last_move.get());
        if permitted {
            self.last_move.set(direction);
            self.news.set(news);
        }
        permitted
    }
}

/// Evaluates a graph's pools when it is polled, unless nothing can have changed.
#[derive(Default)]
pub(crate) struct Driver {
    /// The task for which a policy's deadline is in the timer queue.
    timer: Option<Waker>,
    /// The round of [`Scale::drivers`] at the last evaluation, if that reached every pool.
    seen: Option<u16>,
}

impl Driver {
    pub(crate) fn poll(&mut self, pools: &[&dyn Pool], waker: &Waker) {
        if !pools.is_empty() {
            self.evaluate(pools, waker);
        }
    }

    #[inline(never)]
    fn evaluate(&mut self, pools: &[&dyn Pool], waker: &Waker) {
        SCALE.drivers.register(waker);
        let round = Some(SCALE.drivers.round());
        if core::mem::replace(&mut self.seen, round) == round && self.timer.is_none() {
            return;
        }
        let now = crate::wake::now();
        let mut wake_at = Instant::MAX;
        for &pool in pools {
            match scale(pool, now, waker) {
                Poll::Ready(deadline) => wake_at = wake_at.min(deadline),
                Poll::Pending => self.seen = None,
            }
        }
        if wake_at == Instant::MAX {
            self.clear_timer();
        } else {
            self.timer = Some(waker.clone());
            crate::wake::wake_at(wake_at.as_ticks(), waker);
        }
    }

    /// A deadline that has passed takes a later one out of the queue, where it would end a sleep.
    #[inline(never)]
    fn clear_timer(&mut self) {
        if let Some(waker) = self.timer.take() {
            crate::wake::wake_at(0, &waker);
        }
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        self.clear_timer();
    }
}

/// Makes at most one move, whose effect has the pool consulted again. Returns the next deadline,
/// or is pending while the graph is locked.
#[inline(always)]
fn scale(pool: &dyn Pool, now: Instant, waker: &Waker) -> Poll<Instant> {
    let first = pool.members().first();
    let Some((plan, state)) = first.and_then(|it| Some((it.plan, it.pool_state()?))) else {
        return Poll::Ready(Instant::MAX);
    };
    // Under the lock, no teardown can come between the decision and its effect.
    let Some(lock) = plan.lock_or_wait(waker) else {
        return Poll::Pending;
    };
    // A deadline is news once, even if the policy never takes it back.
    if state.deferred.get() && pool.deferred_until().is_some_and(|at| at <= now) {
        state.last_move.set(Direction::Neither);
    }
    // The section makes the policy see whatever this count includes, which would never be news again.
    let news = critical_section::with(|_| SCALE.news.get());
    let wanted = match pool.evaluate(now) {
        PoolAction::Start(member) => Some((member, Direction::Grew, Wish::ON)),
        PoolAction::Stop(member) => Some((member, Direction::Shrank, Wish::STANDBY)),
        PoolAction::None => None,
    };
    if let Some((member, direction, wish)) = wanted
        && state.permits(direction, news)
    {
        plan.scale(member, wish);
    }
    let deadline = pool.deferred_until().filter(|&at| at > now);
    state.deferred.set(deadline.is_some());
    lock.release(GraphFlags::empty());
    Poll::Ready(deadline.unwrap_or(Instant::MAX))
}

impl<const N: usize> Supervisor<N> {
    /// Scales the graph's pools, and never completes.
    ///
    /// It keeps nothing between polls that matters, so it may be dropped and called again, as in a
    /// loop around `select(supervisor.run_pools(spawner), wait_control())`.
    pub fn run_pools(&self, spawner: Spawner) -> impl Future<Output = ()> + use<N> {
        self.attach(spawner);
        let (pools, mut driver) = (self.pools, Driver::default());
        poll_fn(move |context| {
            driver.poll(pools, context.waker());
            Poll::Pending
        })
    }
}
