//! A history: a graph, a machine to run it on, and what is done to it.

use serde::{Deserialize, Serialize};

use crate::shape::Millis;

/// An executor: the main one, tiers 1 and 2 of core 0, then core 1 and its tier.
pub type Place = usize;
pub const PLACES: usize = 5;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct History {
    pub graph: usize,
    pub setting: Setting,
    pub steps: Vec<(Operation, Gap)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Setting {
    pub schedule_seed: u64,
    /// The graph's default executor, then those that it declares.
    pub places: [Place; 4],
    pub server_place: Place,
    /// The application takes control requests itself, in place of `run`.
    pub serves_by_hand: bool,
    /// The clock starts this long before its ticks reach this power of two.
    pub wrap: Option<(Millis, u32)>,
    /// Workers may do what is fatal. Otherwise they misbehave only as far as their clauses cover.
    pub reckless: bool,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Operation {
    /// Made by a task of its own.
    Call(Call, Place, Patience),
    /// Made in an interrupt.
    Signal(Signal, Place),
    /// Has a running worker do something.
    Poke(usize, Poke),
    SetStart(usize, Start),
    SetStop(usize, Stop),
    /// Drops the oldest lease that no worker holds.
    Release,
    /// Ends all misbehaviour, waits for the graph to settle, and compares it with the intent.
    Calm,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Call {
    Start,
    Teardown,
    RespawnTerminate,
    Enter(usize),
    StartNode(usize),
    StopNode(usize),
    Restart(usize),
    Activate(usize),
    Deactivate(usize),
    Acquire(usize),
}

/// When the caller drops its call.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Patience {
    Endless,
    Polls(u8),
    Time(Millis),
}

/// The calls that are not `async`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Signal {
    ResumePausable,
    /// `request_control`, to activate if true.
    Control(usize, bool),
    SetDisabled(usize, bool),
    RequestRestart(usize),
    /// For the node's pool.
    Job(usize, Millis),
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Poke {
    Fail(u8),
    Finish,
    /// Acknowledges unasked.
    BowOut,
    /// Neither beats nor listens, until the next calm.
    Hang,
    ClearReady,
    SetReady,
    Call(Call),
    ReleaseLeases,
}

/// How a node's runs begin, until the next calm.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Start {
    /// Before it is ready and has provided. `None` lasts until the next calm.
    pub delay: Option<Millis>,
    /// It does not listen for a stop meanwhile.
    pub deaf: bool,
    pub ending: StartEnding,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum StartEnding {
    #[default]
    ComesUp,
    Fails,
    /// Returns as soon as it is up.
    Finishes,
}

/// How they end when asked.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Stop {
    /// As for [`Start`].
    pub delay: Option<Millis>,
    pub manner: StopManner,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum StopManner {
    #[default]
    Plain,
    /// Acknowledges before the delay, and so outlasts its acknowledgement.
    AcknowledgesEarly,
    /// Returns an error.
    Fails,
    /// Returns even if it could pause.
    Returns,
    /// Its destructor keeps the core busy.
    SlowDrop,
}

/// What comes between an operation and the next.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Gap {
    Yields(u8),
    /// Until every executor is idle.
    Settle,
    /// Until a timer fires, and so in a race with others that are due then.
    Race(Millis),
    /// That long, and until every executor is idle.
    Advance(Millis),
}

impl Start {
    pub fn after(delay: Millis) -> Self {
        Self {
            delay: Some(delay),
            ..Self::default()
        }
    }
}

impl Stop {
    pub fn after(delay: Millis) -> Self {
        Self {
            delay: Some(delay),
            ..Self::default()
        }
    }
}
