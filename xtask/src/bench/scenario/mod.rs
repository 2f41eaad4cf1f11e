//! The programs that the benchmark builds, as data.

pub mod clauses;
pub mod variants;

use super::contender::Contender;

pub const THUMB_V7M: &str = "thumbv7m-none-eabi";
/// The emulated Cortex-M3 runs this code too, instruction for instruction.
pub const THUMB_V6M: &str = "thumbv6m-none-eabi";

/// How one contender writes a scenario's graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Entry {
    pub contender: Contender,
    /// The supervisor's Cargo features. Its default features are off.
    pub features: &'static [&'static str],
    /// Clauses on every node. `#` stands for the node's number.
    pub clauses: &'static str,
    /// The last node's clauses, if they differ.
    pub leaf_clauses: Option<&'static str>,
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
        leaf_clauses: None,
        edge_clause: "deps",
        edge_marker: "",
    }
}

const BY_HAND: Entry = entry(Contender::ByHand, &[]);
const CHANCERY: Entry = entry(Contender::Chancery, &[]);
const PEER_0_3: Entry = entry(Contender::Peer0_3, &[]);
const PEER_0_12: Entry = entry(Contender::Peer0_12, &[]);

const SUPERVISORS: &[Entry] = &[CHANCERY, PEER_0_3, PEER_0_12];

/// A pool beside the nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Pool {
    pub worker: &'static str,
    pub min: usize,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Scenario {
    pub name: &'static str,
    /// A file of bench/src/script.
    pub script: &'static str,
    /// A function of bench/src/workers.
    pub worker: &'static str,
    /// The same work with no supervisor, from bench/src/contender/by_hand.rs.
    pub bare_worker: &'static str,
    /// Whether the nodes have `spawn:` tasks, not `task:` workers.
    pub spawns: bool,
    /// Further `--cfg` flags for the firmware.
    pub flags: &'static [&'static str],
    pub pool: Option<Pool>,
    pub mode: &'static str,
    pub leaf_mode: &'static str,
    /// Further items of the graph.
    pub items: &'static str,
    /// The slot that the application fills before booting. With `#`, one for each node.
    pub filled_slot: Option<&'static str>,
    pub target: &'static str,
    pub opt_level: &'static str,
    /// Whether the critical section is the one that times itself.
    pub times_sections: bool,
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
    bare_worker: "plain",
    spawns: false,
    flags: &[],
    pool: None,
    mode: "Terminate",
    leaf_mode: "Terminate",
    items: "",
    filled_slot: None,
    target: THUMB_V7M,
    opt_level: "s",
    times_sections: false,
    entries: &[BY_HAND, CHANCERY, PEER_0_3, PEER_0_12],
};

pub const SLOW_STOP: Scenario = Scenario {
    name: "slow-stop",
    worker: "slow_to_stop",
    entries: SUPERVISORS,
    ..CYCLE
};

pub const CONTROL: Scenario = Scenario {
    name: "control",
    script: "control",
    flags: &["serves"],
    pool: Some(Pool {
        worker: "plain",
        min: 1,
    }),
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
    bare_worker: "relay",
    ..CYCLE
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
    bare_worker: "resilient",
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

/// An entry for every contender, with `$clauses` on the supervisors' nodes.
macro_rules! for_all {
    ($clauses:literal) => {
        &[
            BY_HAND,
            Entry {
                clauses: $clauses,
                ..CHANCERY
            },
            Entry {
                clauses: $clauses,
                ..PEER_0_3
            },
            Entry {
                clauses: $clauses,
                ..PEER_0_12
            },
        ]
    };
}

pub const SPAWN: Scenario = Scenario {
    name: "spawn",
    spawns: true,
    ..CYCLE
};

pub const PAUSE: Scenario = Scenario {
    name: "pause",
    script: "pause",
    worker: "pausing",
    mode: "Pause",
    leaf_mode: "Pause",
    ..CYCLE
};

pub const LENT: Scenario = Scenario {
    name: "lent",
    worker: "borrower",
    filled_slot: Some("SLOT#"),
    entries: for_all!("resources: [SLOT#: u32]"),
    ..CYCLE
};

pub const SHARED: Scenario = Scenario {
    name: "shared",
    worker: "consumer",
    filled_slot: Some("SLOT"),
    entries: for_all!("resources: [SLOT: shared u32]"),
    ..CYCLE
};

pub const DEAF_POLL: Scenario = Scenario {
    name: "deaf-poll",
    worker: "deaf_relay",
    entries: SUPERVISORS,
    ..UNTRACED
};

pub const UNTIL_POLL: Scenario = Scenario {
    name: "until-poll",
    worker: "until_relay",
    entries: &[CHANCERY],
    ..UNTRACED
};

pub const SPAWN_POLL: Scenario = Scenario {
    name: "spawn-poll",
    spawns: true,
    entries: SUPERVISORS,
    ..UNTRACED
};

pub const WATCHED_POLL: Scenario = Scenario {
    name: "watched-poll",
    worker: "beating_relay",
    flags: &["watched"],
    entries: &[
        Entry {
            clauses: "watchdog: 3s",
            ..CHANCERY
        },
        Entry {
            features: &["liveness-monitor"],
            clauses: "beat_timeout: 3000",
            ..PEER_0_12
        },
    ],
    ..UNTRACED
};

pub const CALLS: Scenario = Scenario {
    name: "calls",
    script: "calls",
    worker: "timed_ack",
    entries: SUPERVISORS,
    ..CYCLE
};

pub const CONTROL_CALLS: Scenario = Scenario {
    name: "control-calls",
    script: "control_calls",
    flags: &[],
    entries: CONTROL.entries.split_at(1).1,
    ..CONTROL
};

pub const RECOVERY_CALLS: Scenario = Scenario {
    name: "recovery-calls",
    script: "recovery_calls",
    worker: "healthy",
    flags: &[],
    entries: RECOVERY.entries.split_at(1).1,
    ..RECOVERY
};

pub const LEASE_CALLS: Scenario = Scenario {
    name: "lease-calls",
    script: "lease_calls",
    leaf_mode: "OnDemand",
    entries: SUPERVISORS,
    ..CYCLE
};

pub const QUEUE: Scenario = Scenario {
    name: "queue",
    script: "queue",
    pool: Some(Pool {
        worker: "queue::member",
        min: 1,
    }),
    entries: CONTROL_CALLS.entries,
    ..CONTROL
};

/// For Chancery alone: receivers that wait on one `Channel` wake each other without end.
pub const QUEUE_OF_FOUR: Scenario = Scenario {
    name: "queue-of-four",
    pool: Some(Pool {
        worker: "queue::member",
        min: 4,
    }),
    entries: QUEUE.entries.split_at(1).0,
    ..QUEUE
};

/// Its graphs are the files of bench/gateway.
pub const GATEWAY: Scenario = Scenario {
    name: "gateway",
    script: "gateway",
    flags: &["serves"],
    entries: &[
        BY_HAND,
        entry(Contender::Chancery, &["control", "pool", "local-resources"]),
        entry(Contender::Peer0_3, &["control", "pool", "local-resources"]),
        entry(
            Contender::Peer0_12,
            &[
                "control",
                "pool",
                "local-resources",
                "restart",
                "liveness-monitor",
            ],
        ),
    ],
    ..CYCLE
};
