//! The graph's latest transitions and faults.

use core::cell::RefCell;
use core::sync::atomic::{AtomicU32, Ordering};

use chancery::Event;
use embassy_sync::blocking_mutex::CriticalSectionMutex;
use embassy_time::Instant;
use heapless::HistoryBuf;

/// A boot makes about twenty.
pub const KEPT: usize = 96;

static HISTORY: CriticalSectionMutex<RefCell<HistoryBuf<(Instant, Event), KEPT>>> =
    CriticalSectionMutex::new(RefCell::new(HistoryBuf::new()));
static FAULTS: AtomicU32 = AtomicU32::new(0);

pub fn record(event: Event) {
    let now = Instant::now();
    HISTORY.lock(|history| history.borrow_mut().write((now, event)));
    FAULTS.fetch_add(event.fault.is_some().into(), Ordering::Relaxed);
}

/// How many faults there have been since the reset.
pub fn faults() -> u32 {
    FAULTS.load(Ordering::Relaxed)
}

/// A copy, so that nothing slow is done with interrupts masked.
pub fn history() -> HistoryBuf<(Instant, Event), KEPT> {
    HISTORY.lock(|history| history.borrow().clone())
}
