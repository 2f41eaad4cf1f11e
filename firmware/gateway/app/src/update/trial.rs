//! Decides whether a new image stays. Until it is confirmed, any reset rolls it back.

use chancery::TaskNode;
use embassy_time::{Duration, Instant, Timer};
use gateway_format::partitions::SharedFlash;

use super::installed::{self, Phase};
use crate::board::Flash;
use crate::graph::{BEACON, FILTER, HTTP, LISTENER, NET, SAMPLER};
use crate::{events, operator};

/// Longer than any node's `watchdog:`, so that a node which is up but stuck is found out in time.
const HEALTHY_FOR: Duration = Duration::from_secs(4);
const DEADLINE: Duration = Duration::from_secs(60);
/// A node may stumble as it starts. This many faults are no accident, and end the trial early.
const TOO_MANY_FAULTS: u32 = 3;
const CHECK_PERIOD: Duration = Duration::from_millis(100);

static MUST_RUN: [&TaskNode; 6] = [&NET, &LISTENER, &HTTP[0], &SAMPLER, &FILTER, &BEACON];

pub async fn run(node: &'static TaskNode, flash: &'static SharedFlash<Flash>) {
    if installed::phase() != Phase::Trial {
        return;
    }
    let is_healthy = node.until_shutdown(prove_healthy()).await == Some(true);
    if is_healthy && super::with_boot_state(flash, |state| state.mark_booted()).is_ok() {
        installed::set_phase(Phase::Confirmed);
    } else {
        operator::reboot();
    }
}

async fn prove_healthy() -> bool {
    let start = Instant::now();
    let mut healthy_since = start;
    let mut faults = events::faults();
    while faults < TOO_MANY_FAULTS && start.elapsed() < DEADLINE {
        Timer::after(CHECK_PERIOD).await;
        let has_new_fault = core::mem::replace(&mut faults, events::faults()) != faults;
        if has_new_fault || !MUST_RUN.iter().all(|node| node.is_running()) {
            healthy_since = Instant::now();
        } else if healthy_since.elapsed() >= HEALTHY_FOR {
            return true;
        }
    }
    false
}
