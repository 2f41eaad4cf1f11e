//! The programs that the benchmark builds, as data.

use clap::ValueEnum;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, ValueEnum)]
pub enum Contender {
    #[value(name = "by-hand")]
    ByHand,
    Chancery,
    #[value(name = "0.3.5")]
    Peer0_3,
    #[value(name = "0.12.0")]
    Peer0_12,
}

impl Contender {
    pub const PEERS: [Self; 2] = [Self::Peer0_3, Self::Peer0_12];

    pub fn name(self) -> &'static str {
        match self {
            Self::ByHand => "by-hand",
            Self::Chancery => "chancery",
            Self::Peer0_3 => "0.3.5",
            Self::Peer0_12 => "0.12.0",
        }
    }

    /// The firmware's feature that selects this contender, and the name of its dependency.
    pub fn feature(self) -> &'static str {
        match self {
            Self::ByHand => "by-hand",
            Self::Chancery => "chancery",
            Self::Peer0_3 => "peer-0-3",
            Self::Peer0_12 => "peer-0-12",
        }
    }
}

/// How one contender writes a scenario's graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Entry {
    pub contender: Contender,
    /// The supervisor's Cargo features. Its default features are off.
    pub features: &'static [&'static str],
    /// Clauses on every node.
    pub clauses: &'static str,
    /// The clause that lists a node's dependencies.
    pub edge_clause: &'static str,
    /// What follows each name in that list.
    pub edge_marker: &'static str,
}

const fn entry(contender: Contender, features: &'static [&'static str]) -> Entry {
    Entry {
        contender,
        features,
        clauses: "",
        edge_clause: "deps",
        edge_marker: "",
    }
}

const BY_HAND: Entry = entry(Contender::ByHand, &[]);
const CHANCERY: Entry = entry(Contender::Chancery, &[]);
const PEER_0_3: Entry = entry(Contender::Peer0_3, &[]);
const PEER_0_12: Entry = entry(Contender::Peer0_12, &[]);

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Scenario {
    pub name: &'static str,
    /// A file of bench/src/script.
    pub script: &'static str,
    /// A function of bench/src/workers.rs.
    pub worker: &'static str,
    /// Further `--cfg` flags for the firmware.
    pub flags: &'static [&'static str],
    pub has_pool: bool,
    pub leaf_mode: &'static str,
    pub leaf_clauses: &'static str,
    /// Further items of the graph.
    pub items: &'static str,
    /// The contenders that can run it.
    pub entries: &'static [Entry],
}

impl Scenario {
    pub fn entry(&self, contender: Contender) -> Option<&Entry> {
        self.entries
            .iter()
            .find(|entry| entry.contender == contender)
    }
}

pub const CYCLE: Scenario = Scenario {
    name: "cycle",
    script: "cycle",
    worker: "plain",
    flags: &[],
    has_pool: false,
    leaf_mode: "Terminate",
    leaf_clauses: "",
    items: "",
    entries: &[BY_HAND, CHANCERY, PEER_0_3, PEER_0_12],
};

pub const SLOW_STOP: Scenario = Scenario {
    name: "slow-stop",
    worker: "slow_to_stop",
    entries: &[CHANCERY, PEER_0_3, PEER_0_12],
    ..CYCLE
};

pub const CONTROL: Scenario = Scenario {
    name: "control",
    script: "control",
    flags: &["serves"],
    has_pool: true,
    entries: &[
        BY_HAND,
        entry(Contender::Chancery, &["control", "pool"]),
        entry(Contender::Peer0_3, &["control", "pool"]),
        entry(Contender::Peer0_12, &["control", "pool"]),
    ],
    ..CYCLE
};

pub const UNTRACED: Scenario = Scenario {
    name: "untraced",
    script: "relay",
    worker: "relay",
    ..SLOW_STOP
};

pub const TRACED: Scenario = Scenario {
    name: "traced",
    flags: &["traced"],
    entries: &[
        entry(Contender::Chancery, &["trace-hooks"]),
        entry(Contender::Peer0_3, &["trace-hooks"]),
        entry(Contender::Peer0_12, &["trace-hooks"]),
    ],
    ..UNTRACED
};

pub const RECOVERY: Scenario = Scenario {
    name: "recovery",
    script: "recovery",
    worker: "resilient",
    flags: &["serves"],
    entries: &[
        BY_HAND,
        Entry {
            clauses: "reports_ready, restart: on_failure, watchdog: 3s",
            ..CHANCERY
        },
        Entry {
            features: &["readiness", "restart", "liveness-monitor"],
            clauses: "beat_timeout: 3000",
            edge_marker: " ready",
            ..PEER_0_12
        },
    ],
    ..CYCLE
};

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

/// Variations on `CYCLE`, each with what it uses.
pub const CLAUSES: &[(&str, Scenario)] = &[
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
    (
        "a node that `provides:` a slot to all",
        Scenario {
            name: "provides",
            worker: "clause::consumer",
            items: "node PROVIDER = Terminate, task: workers::clause::provider(&SLOT), provides: [SLOT];",
            entries: &[Entry {
                clauses: "resources: [SLOT: shared u32]",
                ..CHANCERY
            }],
            ..CYCLE
        },
    ),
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
            leaf_clauses: "linger: 1s",
            ..LEASE
        },
    ),
    (
        "a profile",
        Scenario {
            name: "profile",
            script: "profile",
            items: "profile PROFILE = [N0];",
            entries: &[CHANCERY],
            ..CYCLE
        },
    ),
];
