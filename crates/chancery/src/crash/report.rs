//! A crash, as the next boot reports it.

use crate::text::{Sentence, Word, describe};
use crate::{Cause, TaskNode};

/// Why the device was last reset, from [`Supervisor::last_crash`](crate::Supervisor::last_crash).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Crash {
    /// The node at fault. `None` for a panic outside every `task:` worker.
    pub node: Option<&'static TaskNode>,
    /// What it did.
    pub cause: CrashCause,
    /// How many resets it has caused, this one included, since the last reset that was no crash or
    /// the last run of an hour. Always 1 where there is no node.
    pub resets: u8,
}

/// The kind of a [`Crash`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CrashCause {
    /// The panic handler called [`Supervisor::record_panic`](crate::Supervisor::record_panic).
    Panic,
    /// The reset came in the middle of one of its polls.
    Hang,
    /// A fault that was fatal.
    Fault(Cause),
}

describe!(CrashCause, |cause| [cause.sentence()]);
describe!(Crash, |crash| [
    Sentence::new(
        "",
        Word::Text(crash.node.map_or("no node", |node| node.name)),
        ": "
    ),
    crash.cause.sentence(),
    match crash.resets {
        0 | 1 => Sentence::EMPTY,
        resets => Sentence::new(" (", Word::Number(resets.into()), " resets in a row)"),
    },
]);

impl CrashCause {
    fn sentence(self) -> Sentence {
        match self {
            Self::Panic => "panicked".into(),
            Self::Hang => "hung".into(),
            Self::Fault(cause) => cause.sentence(),
        }
    }
}
