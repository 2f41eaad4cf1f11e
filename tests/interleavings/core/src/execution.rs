//! One execution of a scenario: its memory, and which of its cores is running.
//!
//! Graphs are statics, and loom needs each execution to begin afresh. So no static is ever written:
//! its address names a copy that lasts for one execution. Only a race runs under loom. What comes
//! before and after it runs on one thread, on plain memory.

use std::any::Any;
use std::cell::{Cell, OnceCell, RefCell};
use std::mem::{ManuallyDrop, MaybeUninit};
use std::ptr;

use rustc_hash::FxHashMap;

use crate::{atomic, trace};

/// One of loom's threads only starts the others.
pub const CORES: usize = loom::MAX_THREADS - 1;

type Copies = FxHashMap<usize, Box<dyn Any>>;

thread_local! {
    // Not dropped with the thread, when the destructors of a failed execution's tasks would run.
    static COPIES: RefCell<ManuallyDrop<Copies>> = RefCell::default();
    static RACING: Cell<bool> = const { Cell::new(false) };
    static CORE: Cell<usize> = const { Cell::new(0) };
}

/// Forgets all memory. In the next execution up to `stale_loads` loads may see a value that has been
/// overwritten, and with `traced` each access is printed.
///
/// # Safety
///
/// Nothing that [`local`] or [`copy_of`] has returned on this thread may be used again.
pub unsafe fn reset(stale_loads: u32, traced: bool) {
    COPIES.with_borrow_mut(|copies| copies.clear());
    atomic::allow_stale_loads(stale_loads);
    trace::enable(traced);
}

/// Hands memory to loom. Call it before any other core's thread is spawned.
pub fn begin_race() {
    atomic::stock_up();
    RACING.set(true);
}

/// From here on every load sees the last store.
pub fn end_race() {
    RACING.set(false);
}

/// Whether loom is watching.
pub fn is_racing() -> bool {
    RACING.get()
}

/// The core that is running.
pub fn core() -> usize {
    CORE.get()
}

/// Says which core the present thread is.
pub fn become_core(core: usize) {
    CORE.set(core);
}

/// Makes one call to loom, during which other cores may run.
pub fn step<R>(operation: impl FnOnce() -> R) -> R {
    let core = core();
    let result = operation();
    become_core(core);
    result
}

/// This execution's `T` for the thing at `key`. Using it is no step, and orders nothing.
pub fn local<K, T: 'static>(key: &K, create: impl FnOnce() -> T) -> &'static T {
    let address = ptr::from_ref(key).addr();
    let find = |copies: &ManuallyDrop<Copies>| {
        let copy = copies.get(&address)?.downcast_ref::<T>();
        Some(ptr::from_ref(copy.expect("one address has one type")))
    };
    let copy = COPIES.with_borrow(find).or_else(|| {
        let copy = Box::new(create());
        COPIES.with_borrow_mut(|copies| copies.insert(address, copy));
        COPIES.with_borrow(find)
    });
    // SAFETY: the box stays where it is until `reset`.
    unsafe { &*copy.expect("it was just inserted") }
}

/// This execution's copy of a value.
///
/// # Safety
///
/// `original` must be the result of a constant expression, used through this function alone. It
/// must be a static, or stay where it is until [`reset`].
pub unsafe fn copy_of<T>(original: &T) -> &T {
    // `T` need not be `'static`, so it is kept as bytes. Like a static, it is never dropped.
    type Chunk = Cell<MaybeUninit<u128>>;
    const { assert!(align_of::<T>() <= align_of::<Chunk>()) };
    let bytes: &Vec<Chunk> = local(original, || {
        let length = size_of::<T>().div_ceil(size_of::<Chunk>());
        let mut bytes = vec![Chunk::new(MaybeUninit::uninit()); length];
        // SAFETY: there is room, and a constant may be duplicated.
        unsafe { ptr::copy_nonoverlapping(original, bytes.as_mut_ptr().cast::<T>(), 1) };
        bytes
    });
    // SAFETY: it was written above.
    unsafe { &*bytes.as_ptr().cast::<T>() }
}

/// Something on which cores conflict, so that loom tries both orders. It orders no memory.
#[derive(Default)]
pub struct Conflict(OnceCell<loom::sync::Condvar>);

impl Conflict {
    /// Other cores may run first.
    pub fn touch(&self) {
        if is_racing() {
            // Nobody waits on it, so this has no other effect.
            step(|| self.0.get_or_init(loom::sync::Condvar::new).notify_one());
        }
    }
}
