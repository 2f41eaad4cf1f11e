//! What histories have covered.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Counter {
    Histories,
    Operations,
    Activations,
    FailedRuns,
    DroppedWorkers,
    DroppedCalls,
    JudgedCalls,
    Leases,
    Jobs,
    IdleAudits,
    IntentAudits,
    Wraps,
    Fatal,
}

impl Counter {
    pub const ALL: [(Self, &str); 13] = [
        (Self::Histories, "histories"),
        (Self::Operations, "operations"),
        (Self::Activations, "runs and resumptions"),
        (Self::FailedRuns, "errors returned"),
        (Self::DroppedWorkers, "workers dropped"),
        (Self::DroppedCalls, "calls dropped"),
        (Self::JudgedCalls, "call results judged"),
        (Self::Leases, "leases"),
        (Self::Jobs, "jobs"),
        (Self::IdleAudits, "audits of status"),
        (Self::IntentAudits, "audits of intent"),
        (Self::Wraps, "clock wraps"),
        (Self::Fatal, "ended by a deserved fatal fault"),
    ];
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Counts(BTreeMap<Counter, u64>);

impl Counts {
    pub fn get(&self, counter: Counter) -> u64 {
        self.0.get(&counter).copied().unwrap_or(0)
    }

    pub fn merge(&mut self, other: Self) {
        for (counter, count) in other.0 {
            *self.0.entry(counter).or_default() += count;
        }
    }
}

/// Counts one more in the running history.
pub fn count(counter: Counter) {
    let mut counts = crate::scene::scene().counts.borrow_mut();
    *counts.0.entry(counter).or_default() += 1;
}

impl fmt::Display for Counts {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = Counter::ALL.map(|(counter, label)| format!("{} {label}", self.get(counter)));
        formatter.write_str(&parts.join(", "))
    }
}
