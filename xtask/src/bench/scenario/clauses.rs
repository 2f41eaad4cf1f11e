//! What each of Chancery's clauses adds to a plain graph.

use super::{CHANCERY, CYCLE, Entry, Scenario};

/// `CYCLE` for Chancery alone, with `$clauses` on every node.
macro_rules! with_clauses {
    ($name:literal, $worker:literal, $clauses:literal) => {
        Scenario {
            name: $name,
            worker: $worker,
            entries: &[Entry {
                clauses: $clauses,
                ..CHANCERY
            }],
            ..CYCLE
        }
    };
}

const LEASE: Scenario = Scenario {
    name: "lease",
    script: "lease",
    leaf_mode: "OnDemand",
    entries: &[CHANCERY],
    ..CYCLE
};

pub const PROVIDES: Scenario = Scenario {
    name: "provides",
    worker: "consumer",
    items: "node PROVIDER = Terminate, task: workers::clause::provider(&SLOT), provides: [SLOT];",
    entries: &[Entry {
        clauses: "resources: [SLOT: shared u32]",
        ..CHANCERY
    }],
    ..CYCLE
};

pub const PROFILE: Scenario = Scenario {
    name: "profile",
    script: "profile",
    items: "profile PROFILE = [N0];",
    entries: &[CHANCERY],
    ..CYCLE
};

/// Variations on `CYCLE`, each with what it uses.
pub const ALL: &[(&str, Scenario)] = &[
    (
        "`after:` for `deps:`",
        Scenario {
            name: "after",
            entries: &[Entry {
                edge_clause: "after",
                ..CHANCERY
            }],
            ..CYCLE
        },
    ),
    (
        "`reports_ready`",
        with_clauses!("ready", "clause::ready", "reports_ready"),
    ),
    (
        "`reports_ready, start_timeout:`",
        with_clauses!(
            "start-timeout",
            "clause::ready",
            "reports_ready, start_timeout: 5s"
        ),
    ),
    ("a node that `provides:` a slot to all", PROVIDES),
    ("`kill`", with_clauses!("kill", "plain", "kill")),
    (
        "`cancel`",
        with_clauses!("cancel", "clause::oblivious", "cancel"),
    ),
    (
        "`optional`",
        with_clauses!("optional", "clause::fallible", "optional"),
    ),
    (
        "`restart:`",
        with_clauses!("restart", "clause::fallible", "restart: on_failure"),
    ),
    (
        "`restart:, backoff:, max_restarts:`",
        with_clauses!(
            "restart-limits",
            "clause::fallible",
            "restart: on_failure, backoff: 1s..1min, max_restarts: 3"
        ),
    ),
    (
        "`watchdog:`",
        with_clauses!("watchdog", "clause::beating", "watchdog: 3s"),
    ),
    (
        "a call to `restart`",
        Scenario {
            name: "restart-call",
            script: "restart",
            entries: &[CHANCERY],
            ..CYCLE
        },
    ),
    ("a lease", LEASE),
    (
        "a lease with `linger:`",
        Scenario {
            name: "linger",
            entries: &[Entry {
                leaf_clauses: Some("linger: 1s"),
                ..CHANCERY
            }],
            ..LEASE
        },
    ),
    ("a profile", PROFILE),
];
