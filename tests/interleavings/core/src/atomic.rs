//! Atomics that can be statics, each backed by one of loom's during a race.

use std::cell::{Cell, OnceCell, RefCell};
use std::sync::atomic::{self as real, Ordering};

use crate::execution::{self, CORES, Conflict, is_racing, step};
use crate::trace;

/// How many atomics one race may use.
const STOCK: usize = 100;

thread_local! {
    static STALE_LOADS_LEFT: Cell<u32> = const { Cell::new(0) };
    static UNUSED: RefCell<Vec<loom::sync::atomic::AtomicUsize>> = RefCell::default();
}

pub(crate) fn allow_stale_loads(count: u32) {
    STALE_LOADS_LEFT.set(count);
}

/// Loom requires that an atomic's creation happens before its uses, so all are made in advance.
pub(crate) fn stock_up() {
    UNUSED.set((0..STOCK).map(|_| Default::default()).collect());
}

/// Like `core`'s.
pub fn fence(ordering: Ordering) {
    if is_racing() {
        step(|| loom::sync::atomic::fence(ordering));
    }
}

#[derive(Default)]
struct Location {
    latest: Cell<usize>,
    latest_index: Cell<usize>,
    /// What it held when the race first used it, and each value since.
    values: RefCell<Vec<usize>>,
    /// Holds an index into `values`.
    atomic: OnceCell<loom::sync::atomic::AtomicUsize>,
    /// Loom compares a store only with the last access, so a core that loads and then stores would
    /// hide its race with another's load. Hence a conflict for each core that has loaded.
    readers: [(Cell<bool>, Conflict); CORES],
}

impl Location {
    fn atomic(&self) -> &loom::sync::atomic::AtomicUsize {
        self.atomic.get_or_init(|| {
            self.values.borrow_mut().push(self.latest.get());
            (UNUSED.with_borrow_mut(Vec::pop)).expect("the race uses more than `STOCK` atomics")
        })
    }

    fn load(&self, ordering: Ordering) -> usize {
        if !is_racing() {
            return self.latest.get();
        }
        let core = execution::core();
        let (has_loaded, conflict) = &self.readers[core];
        conflict.touch();
        let index = step(|| match STALE_LOADS_LEFT.get() {
            // An exchange that fails is a load of the last store.
            0 => (self.atomic())
                .compare_exchange(usize::MAX, 0, ordering, ordering)
                .expect_err("no index is that large"),
            _ => self.atomic().load(ordering),
        });
        has_loaded.set(true);
        let (value, is_stale) = (
            self.values.borrow()[index],
            index != self.latest_index.get(),
        );
        STALE_LOADS_LEFT.set(STALE_LOADS_LEFT.get().saturating_sub(is_stale.into()));
        let staleness = if is_stale { ", stale," } else { "" };
        trace::note(core, format_args!("loads {value:#x}{staleness}"));
        value
    }

    /// `access` gives loom the new value's index, and returns that of the old one if it reads it.
    fn write(
        &self,
        access: impl FnOnce(&loom::sync::atomic::AtomicUsize, usize) -> Option<usize>,
        change: impl FnOnce(usize) -> usize,
    ) -> usize {
        if !is_racing() {
            return self.latest.replace(change(self.latest.get()));
        }
        let (core, atomic) = (execution::core(), self.atomic());
        for (reader, (has_loaded, conflict)) in self.readers.iter().enumerate() {
            if reader != core && has_loaded.take() {
                conflict.touch();
            }
        }
        let index = self.values.borrow().len();
        self.values.borrow_mut().push(0);
        let read = step(|| access(atomic, index));
        let old = read.map_or(self.latest.get(), |read| self.values.borrow()[read]);
        let new = change(old);
        self.values.borrow_mut()[index] = new;
        self.latest.set(new);
        self.latest_index.set(index);
        trace::note(core, format_args!("stores {new:#x}"));
        old
    }

    fn store(&self, value: usize, ordering: Ordering) {
        let access = |atomic: &loom::sync::atomic::AtomicUsize, index| {
            atomic.store(index, ordering);
            None
        };
        self.write(access, |_| value);
    }

    fn modify(&self, ordering: Ordering, change: impl FnOnce(usize) -> usize) -> usize {
        self.write(|atomic, index| Some(atomic.swap(index, ordering)), change)
    }
}

macro_rules! atomic {
    ($name:ident, $value:ty, $narrow:expr) => {
        /// Like `core`'s. It must be a static, or stay where it is until the execution ends.
        #[repr(transparent)]
        pub struct $name(real::$name);

        impl $name {
            /// Every execution begins with `value`.
            pub const fn new(value: $value) -> Self {
                Self(real::$name::new(value))
            }

            fn location(&self) -> &Location {
                execution::local(self, || Location {
                    latest: Cell::new(self.0.load(Ordering::Relaxed) as usize),
                    ..Location::default()
                })
            }

            /// In a race, loom tries each value that the orderings allow.
            pub fn load(&self, ordering: Ordering) -> $value {
                $narrow(self.location().load(ordering))
            }

            /// Like `core`'s.
            pub fn store(&self, value: $value, ordering: Ordering) {
                self.location().store(value as usize, ordering);
            }

            /// Any read-modify-write. Returns the earlier value.
            pub fn modify(
                &self,
                ordering: Ordering,
                change: impl FnOnce($value) -> $value,
            ) -> $value {
                $narrow(
                    self.location()
                        .modify(ordering, |old| change($narrow(old)) as usize),
                )
            }
        }
    };
}

atomic!(AtomicBool, bool, |wide| wide != 0);
atomic!(AtomicU8, u8, |wide| wide as u8);
atomic!(AtomicU16, u16, |wide| wide as u16);
atomic!(AtomicU32, u32, |wide| wide as u32);
atomic!(AtomicUsize, usize, |wide| wide);
