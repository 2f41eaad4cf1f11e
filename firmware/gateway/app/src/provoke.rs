//! Makes nodes go wrong on request, to show what the supervisor does about it.

use core::future::pending;

use chancery::TaskNode;
use embassy_futures::select::{Either, select};
use embassy_sync::blocking_mutex::raw::CriticalSectionRawMutex;
use embassy_sync::signal::Signal;

use crate::failure::Failure;
use crate::graph::{BEACON, FILTER, NET, SAMPLER};
use Mishap::{Fail, Hang, Stall};

/// A way to go wrong.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mishap {
    /// Return an error, which the restart policy answers.
    Fail,
    /// Wait for ever, which the node's `watchdog:` answers.
    Stall,
    /// Spin for ever, which only a reset answers.
    Hang,
}

impl Mishap {
    pub const ALL: [Self; 3] = [Fail, Stall, Hang];

    pub fn as_str(self) -> &'static str {
        match self {
            Fail => "fail",
            Stall => "stall",
            Hang => "hang",
        }
    }
}

/// A node that can be provoked, in just the ways that the gateway recovers from.
pub struct Victim {
    node: &'static TaskNode,
    pub mishaps: &'static [Mishap],
    order: Signal<CriticalSectionRawMutex, Mishap>,
}

static VICTIMS: [Victim; 4] = [
    Victim::new(&NET, &[Fail]),
    Victim::new(&SAMPLER, &[Fail, Stall, Hang]),
    Victim::new(&FILTER, &[Fail, Stall, Hang]),
    Victim::new(&BEACON, &[Hang]),
];

impl Victim {
    const fn new(node: &'static TaskNode, mishaps: &'static [Mishap]) -> Self {
        Self {
            node,
            mishaps,
            order: Signal::new(),
        }
    }

    pub fn of(node: &TaskNode) -> Option<&'static Self> {
        VICTIMS.iter().find(|victim| victim.node == node)
    }

    pub fn provoke(&self, mishap: Mishap) {
        self.order.signal(mishap);
    }
}

/// Runs `work`, which ends only by failing, until the node is asked to stop or is provoked.
pub async fn until_shutdown(
    node: &'static TaskNode,
    work: impl Future<Output = Failure>,
) -> Result<(), Failure> {
    let victim = Victim::of(node).expect("the node is listed in VICTIMS");
    // An order for an earlier run must not strike this one.
    victim.order.reset();
    match node.until_shutdown(select(work, victim.order.wait())).await {
        None => Ok(()),
        Some(Either::First(failure)) => Err(failure),
        Some(Either::Second(Fail)) => Err(Failure::Provoked),
        Some(Either::Second(Stall)) => pending().await,
        Some(Either::Second(Hang)) => loop {
            core::hint::spin_loop();
        },
    }
}
