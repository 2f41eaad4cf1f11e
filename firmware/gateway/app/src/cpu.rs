//! Each node's share of its core, over the last second.

use core::cell::RefCell;

use chancery::TaskNode;
use chancery::trace::{Snapshot, Usage};
use embassy_sync::blocking_mutex::CriticalSectionMutex;
use embassy_time::{Duration, Timer};

use crate::graph::{GRAPH, NODES};

const INTERVAL: Duration = Duration::from_secs(1);

static USAGE: CriticalSectionMutex<RefCell<Option<Usage<NODES>>>> =
    CriticalSectionMutex::new(RefCell::new(None));

/// In thousandths, and 0 during the first second.
pub fn permille(node: &TaskNode) -> u16 {
    let share = USAGE.lock(|usage| usage.borrow().as_ref()?.node(node));
    share.unwrap_or_default().permille()
}

pub async fn measure() -> ! {
    let mut earlier = Snapshot::take(&GRAPH);
    loop {
        Timer::after(INTERVAL).await;
        let now = Snapshot::take(&GRAPH);
        let usage = now.since(&earlier);
        USAGE.lock(|last| last.replace(usage));
        earlier = now;
    }
}
