//! What the runtime gets as `critical_section`.
//!
//! A section is one lock for all cores, with the least ordering that the real crate demands of an
//! implementation: acquire on entry, release on exit. It is the real crate's implementation too, so
//! the sections of the runtime's dependencies take part.

use std::cell::{Cell, Ref, RefCell, RefMut};

use chancery_loom_core::execution::{self, CORES};
use critical_section::RawRestoreState;
pub use critical_section::{CriticalSection, with};

/// Like the real one, with a fresh value in each execution. It must be a static.
#[repr(transparent)]
pub struct Mutex<T>(critical_section::Mutex<T>);

impl<T> Mutex<T> {
    /// Every execution begins with `value`.
    pub const fn new(value: T) -> Self {
        Self(critical_section::Mutex::new(value))
    }

    /// Like the real one.
    pub fn borrow<'a>(&'a self, section: CriticalSection<'a>) -> &'a T {
        // SAFETY: scenarios keep the runtime's types in statics, and nothing else reads the field.
        unsafe { execution::copy_of(&self.0) }.borrow(section)
    }
}

impl<T> Mutex<RefCell<T>> {
    /// Like the real one.
    pub fn borrow_ref<'a>(&'a self, section: CriticalSection<'a>) -> Ref<'a, T> {
        self.borrow(section).borrow()
    }

    /// Like the real one.
    pub fn borrow_ref_mut<'a>(&'a self, section: CriticalSection<'a>) -> RefMut<'a, T> {
        self.borrow(section).borrow_mut()
    }
}

struct Lock {
    /// Before the mutex, so that it would be dropped first.
    guard: Cell<Option<loom::sync::MutexGuard<'static, ()>>>,
    mutex: loom::sync::Mutex<()>,
    /// How many sections each core is in.
    depths: [Cell<u32>; CORES],
}

impl Lock {
    /// `None` outside a race.
    fn get() -> Option<&'static Self> {
        static KEY: u8 = 0;
        let create = || Self {
            guard: Cell::new(None),
            mutex: loom::sync::Mutex::new(()),
            depths: Default::default(),
        };
        execution::is_racing().then(|| execution::local(&KEY, create))
    }
}

critical_section::set_impl!(Lock);

// SAFETY: in a race the mutex excludes the other cores, and outside one only one core runs.
unsafe impl critical_section::Impl for Lock {
    unsafe fn acquire() -> RawRestoreState {
        if let Some(lock) = Self::get() {
            let depth = &lock.depths[execution::core()];
            if depth.replace(depth.get() + 1) == 0 {
                lock.guard.set(execution::step(|| lock.mutex.lock()).ok());
            }
        }
        RawRestoreState::default()
    }

    unsafe fn release(_: RawRestoreState) {
        if let Some(lock) = Self::get() {
            let depth = &lock.depths[execution::core()];
            if depth.replace(depth.get() - 1) == 1 {
                drop(lock.guard.take());
            }
        }
    }
}
