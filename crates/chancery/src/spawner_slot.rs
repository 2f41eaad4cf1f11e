//! Executors other than a graph's default one.

use core::future::poll_fn;
use core::task::Poll;

use embassy_executor::{SendSpawner, SpawnError, SpawnToken};

use crate::cell::{Byte, Guarded};
use crate::seat;
use crate::slot::SlotState;

/// Holds the spawner of an interrupt tier or of another core. `executor NAME;` emits one.
///
/// A node with `executor: NAME` waits for the slot to be set, for up to its `slot_timeout:`, so the
/// executor may come up late. A `task:` node stays on the executor that it first ran on.
///
/// ```
/// # use chancery::{Supervisor, TaskNode, supervisor_graph};
/// # async fn sample(node: &'static TaskNode) { node.wait_shutdown().await }
/// supervisor_graph! {
///     executor FAST;
///     node SAMPLER = Terminate, executor: FAST, task: sample;
/// }
///
/// # fn main() { chancery_sim::run(async |sim| { let spawner = sim.spawner();
/// # let tier_spawner = sim.tier(1).spawner();
/// FAST.set(tier_spawner);
/// Supervisor::new(&GRAPH).start(spawner).await.unwrap();
/// # assert!(SAMPLER.is_running());
/// # }) }
/// ```
pub struct SpawnerSlot {
    pub(crate) state: SlotState,
    spawner: Guarded<SendSpawner>,
    /// The hardware watchdog's probe has run there.
    pub(crate) answered: Byte<bool>,
}

impl SpawnerSlot {
    /// An empty slot.
    pub const fn new() -> Self {
        Self {
            state: SlotState::new(),
            spawner: Guarded::new(),
            answered: Byte::new(),
        }
    }

    #[doc(hidden)]
    pub const fn state(&self) -> &SlotState {
        &self.state
    }

    /// Fills the slot, from any core or interrupt. The nodes that wait for it start.
    pub fn set(&self, spawner: SendSpawner) {
        critical_section::with(|section| {
            self.spawner.cell(section).set(Some(spawner));
            self.state.set_filled(true);
        });
        self.state.announce();
        seat::wake_shared();
    }

    /// The spawner, if the slot has been set.
    pub fn get(&self) -> Option<SendSpawner> {
        self.spawner.get()
    }

    /// Waits, without a limit, for the slot to be set.
    pub async fn ready(&self) -> SendSpawner {
        poll_fn(|context| {
            if self.get().is_none() {
                seat::register_shared(context.waker());
            }
            self.get().map_or(Poll::Pending, Poll::Ready)
        })
        .await
    }

    /// Makes the token only if there is somewhere to spawn it, because a token cannot be dropped.
    #[doc(hidden)]
    #[inline(always)]
    pub fn spawn_with<S: Send>(
        &self,
        token: impl FnOnce() -> Result<SpawnToken<S>, SpawnError>,
    ) -> Result<(), SpawnError> {
        self.get().ok_or(SpawnError::Busy)?.spawn(token()?);
        Ok(())
    }
}

impl Default for SpawnerSlot {
    fn default() -> Self {
        Self::new()
    }
}
