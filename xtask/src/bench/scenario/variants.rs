//! The same programs, built in other ways.

use super::clauses::PROVIDES;
use super::{CONTROL, CYCLE, Entry, LEASE_CALLS, LENT, QUEUE, RECOVERY, Scenario, THUMB_V6M};

/// Other targets and optimisation levels.
pub const BUILDS: &[(&str, Scenario)] = &[
    (
        "thumbv6m",
        Scenario {
            name: "cycle-v6m",
            target: THUMB_V6M,
            ..CYCLE
        },
    ),
    (
        "opt-level \"z\"",
        Scenario {
            name: "cycle-z",
            opt_level: "z",
            ..CYCLE
        },
    ),
    (
        "opt-level 3",
        Scenario {
            name: "cycle-3",
            opt_level: "3",
            ..CYCLE
        },
    ),
];

/// It is only built, and never run.
pub const COMPILE: Scenario = Scenario {
    name: "compile",
    ..CYCLE
};

const fn timed(name: &'static str, scenario: Scenario) -> Scenario {
    Scenario {
        name,
        times_sections: true,
        ..scenario
    }
}

/// Only the leaf holds a timer to beat by, so the other nodes' watchdogs must outlast the script.
const RECOVERY_WITH_ONE_TIMER: Scenario = Scenario {
    flags: &["serves", "one_timer"],
    entries: &[
        Entry {
            clauses: "reports_ready, restart: on_failure, watchdog: 60s",
            leaf_clauses: Some(RECOVERY.entries[1].clauses),
            ..RECOVERY.entries[1]
        },
        Entry {
            clauses: "beat_timeout: 60000",
            leaf_clauses: Some(RECOVERY.entries[2].clauses),
            ..RECOVERY.entries[2]
        },
    ],
    ..RECOVERY
};

/// With the critical section that times itself, each with what it uses.
pub const SECTIONS: &[(&str, Scenario)] = &[
    ("control and a pool", timed("sections-control", CONTROL)),
    ("the work queue", timed("sections-queue", QUEUE)),
    ("a lease", timed("sections-lease", LEASE_CALLS)),
    (
        "recovery",
        timed("sections-recovery", RECOVERY_WITH_ONE_TIMER),
    ),
    ("lent resources", timed("sections-lent", LENT)),
    ("a provider", timed("sections-provides", PROVIDES)),
];
