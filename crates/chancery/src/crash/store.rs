//! Where the crash record is kept.

use core::sync::atomic::{AtomicU32, Ordering};

/// Memory that keeps its contents through a reset, named by a graph's `crash_record:`.
///
/// It is implemented for arrays of `AtomicU32`, to be placed in a section that start-up code leaves
/// alone. Implement it for scratch registers. A graph needs 5 words, and one more for each
/// `executor` item.
///
/// ```
/// # use chancery::{Supervisor, TaskNode, supervisor_graph};
/// # use core::sync::atomic::AtomicU32;
/// # async fn serve(node: &'static TaskNode) { node.wait_shutdown().await }
/// #[cfg_attr(target_os = "none", unsafe(link_section = ".uninit.crash"))]
/// static CRASH: [AtomicU32; 5] = [const { AtomicU32::new(0) }; 5];
///
/// supervisor_graph! {
///     crash_record: CRASH;
///     node APP = Terminate, task: serve, optional;
/// }
///
/// # fn main() { chancery_sim::run(async |_| {
/// if let Some(crash) = Supervisor::new(&GRAPH).last_crash() {
///     println!("{crash}"); // "app: panicked (2 resets in a row)"
/// }
/// # }) }
/// ```
pub trait CrashStore: Sync {
    /// How many words there are.
    const WORDS: usize;

    /// Reads the word at `index`, which is below `WORDS`.
    fn read(&self, index: usize) -> u32;

    /// Writes one word. It is called twice in each poll of a worker, from any core or tier.
    fn write(&self, index: usize, value: u32);
}

impl<const WORDS: usize> CrashStore for [AtomicU32; WORDS] {
    const WORDS: usize = WORDS;

    fn read(&self, index: usize) -> u32 {
        self[index].load(Ordering::Relaxed)
    }

    fn write(&self, index: usize, value: u32) {
        self[index].store(value, Ordering::Relaxed);
    }
}
