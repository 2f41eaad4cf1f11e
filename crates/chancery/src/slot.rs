//! Handing resources from the application, or from a provider, to workers.

use core::ops::{Deref, DerefMut};

use crate::cell::{Byte, Guarded, Half};
use crate::plan::SlotPlan;

/// The part of a slot that does not depend on its type.
#[doc(hidden)]
pub struct SlotState {
    watcher: Guarded<&'static SlotPlan>,
    /// Counts the values provided, skipping 0. Written in critical sections, like `filled`.
    version: Half,
    pub(crate) filled: Byte<bool>,
}

impl SlotState {
    pub(crate) const fn new() -> Self {
        Self {
            watcher: Guarded::new(),
            version: Half::new(),
            filled: Byte::new(),
        }
    }

    #[inline(always)]
    pub(crate) fn is_filled(&self) -> bool {
        self.filled.acquire()
    }

    #[inline(always)]
    pub(crate) fn version(&self) -> u16 {
        self.version.get()
    }

    /// Set at run time, because a slot that pointed to its graph would cost its size in flash too.
    pub(crate) fn watch(&self, slot: &'static SlotPlan) {
        self.watcher.replace(Some(slot));
    }

    /// Call this in the critical section that changes the value.
    #[inline(always)]
    pub(crate) fn set_filled(&self, filled: bool) {
        self.filled.publish(filled);
    }

    /// Tells the nodes that may be waiting for the slot.
    #[inline(never)]
    pub(crate) fn announce(&self) {
        if let Some(slot) = self.watcher.get() {
            let providers = if slot.provided { slot.owners } else { &[] };
            let ids = slot.consumers.iter().chain(providers);
            ids.for_each(|&id| slot.plan.node(id).notify());
        }
    }
}

/// Whether a slot holds a value, whatever its type.
pub trait ResourceGate {
    /// Whether a worker could take or copy the value now.
    fn is_filled(&self) -> bool;
}

/// Holds one value until a worker takes it. `resources:` emits a static for each.
///
/// Its methods may be called from anywhere, also from an interrupt. Each moves the value within one
/// critical section, and drops nothing there.
///
/// ```
/// use chancery::{Supervisor, TaskNode, supervisor_graph};
///
/// pub struct Counter(u32);
///
/// supervisor_graph! { node COUNT = Terminate, task: count, resources: [COUNTER: Counter]; }
///
/// async fn count(node: &'static TaskNode, counter: &mut Counter) {
///     counter.0 += 1;
///     node.wait_shutdown().await;
/// }
///
/// # fn main() { chancery_sim::run(async |sim| { let spawner = sim.spawner();
/// COUNTER.provide(Counter(0));
/// let supervisor = Supervisor::new(&GRAPH);
/// for _ in 0..2 {
///     supervisor.start(spawner).await.unwrap();
///     supervisor.teardown().await;
/// }
/// assert_eq!(COUNTER.take().unwrap().0, 2);
/// # }) }
/// ```
pub struct ResourceSlot<T> {
    pub(crate) state: SlotState,
    value: Guarded<T>,
}

impl<T> ResourceSlot<T> {
    /// An empty slot.
    pub const fn new() -> Self {
        Self {
            state: SlotState::new(),
            value: Guarded::new(),
        }
    }

    #[doc(hidden)]
    pub const fn state(&self) -> &SlotState {
        &self.state
    }

    /// Fills the slot, dropping any value that is in it. A node that waits for it starts.
    pub fn provide(&self, value: T) {
        let replaced = critical_section::with(|section| {
            self.state
                .version
                .set(self.state.version().wrapping_add(1).max(1));
            self.state.set_filled(true);
            self.value.cell(section).replace(Some(value))
        });
        drop(replaced);
        self.state.announce();
    }

    /// Puts back a value that was taken. If a newer one was provided meanwhile, that one stays and
    /// this one is dropped.
    pub fn restore(&self, value: T) {
        self.take_back(&mut Some(value));
        self.state.announce();
    }

    /// Leaves the value where it is if the slot is full.
    fn take_back(&self, value: &mut Option<T>) {
        critical_section::with(|section| {
            if !self.state.is_filled() {
                self.state.set_filled(value.is_some());
                // What comes back is `None`.
                core::mem::forget(self.value.cell(section).replace(value.take()));
            }
        });
    }

    /// Empties the slot.
    pub fn take(&self) -> Option<T> {
        critical_section::with(|section| {
            self.state.set_filled(false);
            self.value.cell(section).take()
        })
    }

    /// Copies the value, and leaves the slot full.
    pub fn get(&self) -> Option<T>
    where
        T: Copy,
    {
        self.value.get()
    }
}

impl<T> Default for ResourceSlot<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> ResourceGate for ResourceSlot<T> {
    fn is_filled(&self) -> bool {
        self.state.is_filled()
    }
}

/// A slot's value while a run has it. However the run ends, the value goes back.
#[doc(hidden)]
pub struct Loan<T: 'static> {
    slot: &'static ResourceSlot<T>,
    value: Option<T>,
}

impl<T> Loan<T> {
    /// Empty, if the slot was. Not an `Option`, since moving out of one would leave a second copy
    /// of the value in the worker's future.
    #[inline(always)]
    pub fn new(slot: &'static ResourceSlot<T>) -> Self {
        Self {
            slot,
            value: slot.take(),
        }
    }

    /// For a consumed resource, once every other one has been secured.
    #[inline(always)]
    pub fn keep(mut self) -> Option<T> {
        self.value.take()
    }
}

impl<T> Deref for Loan<T> {
    type Target = Option<T>;

    #[inline(always)]
    fn deref(&self) -> &Option<T> {
        &self.value
    }
}

impl<T> DerefMut for Loan<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Option<T> {
        &mut self.value
    }
}

impl<T> Drop for Loan<T> {
    fn drop(&mut self) {
        // Its only consumer is the node whose run is ending, so there is nobody to tell.
        self.slot.take_back(&mut self.value);
    }
}
