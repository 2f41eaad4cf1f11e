//! A few words that survive a reset, and say which node caused it.
//!
//! Format 1, in words of 32 bits:
//!
//! | word | bytes, lowest first |
//! | --- | --- |
//! | 0 | checksum of words 1 to 3, and of the firmware's fingerprint |
//! | 1 | format, what ended the firmware (see [`Ending`]), its node, its error code |
//! | 2, 3 | four pairs of a node and the resets that it has caused, 0 in an unused pair |
//! | 4.. | one for each executor: the node that it is polling, when it began (2 bytes), a check |
//!
//! A hang writes nothing, so it is read from the executors' words: whichever is still set at the
//! next boot was in a poll when the reset came.

use core::sync::atomic::{AtomicU32, Ordering};

use embassy_time::{Instant, TICK_HZ};

use crate::cell::{Byte, Guarded, Packed};
use crate::fault::FaultCode;
use crate::plan::{Node, Plan, Traits};
use crate::text::{Sentence, Word, describe, log_value};
use crate::{Cause, Supervisor, TaskNode};

/// Memory that keeps its contents through a reset, named by a graph's `crash_record:`.
///
/// It is implemented for arrays of `AtomicU32`, to be placed in a section that start-up code leaves
/// alone. Implement it for scratch registers. A graph needs 5 words, and one more for each
/// `executor` item.
///
/// ```
/// # use chancery::{Supervisor, TaskNode, supervisor_graph};
/// # use core::sync::atomic::AtomicU32;
/// # async fn serve(node: &'static TaskNode) { node.wait_shutdown().await }
/// #[cfg_attr(target_os = "none", unsafe(link_section = ".uninit.crash"))]
/// static CRASH: [AtomicU32; 5] = [const { AtomicU32::new(0) }; 5];
///
/// supervisor_graph! {
///     crash_record: CRASH;
///     node APP = Terminate, task: serve, optional;
/// }
///
/// # fn main() { chancery_sim::run(async |_| {
/// if let Some(crash) = Supervisor::new(&GRAPH).last_crash() {
///     println!("{crash}"); // "app: panicked (2 resets in a row)"
/// }
/// # }) }
/// ```
pub trait CrashStore: Sync {
    /// How many words there are.
    const WORDS: usize;

    /// Reads the word at `index`, which is below `WORDS`.
    fn read(&self, index: usize) -> u32;

    /// Writes one word. It is called twice in each poll of a worker, from any core or tier.
    fn write(&self, index: usize, value: u32);
}

impl<const WORDS: usize> CrashStore for [AtomicU32; WORDS] {
    const WORDS: usize = WORDS;

    fn read(&self, index: usize) -> u32 {
        self[index].load(Ordering::Relaxed)
    }

    fn write(&self, index: usize, value: u32) {
        self[index].store(value, Ordering::Relaxed);
    }
}

/// Why the device was last reset, from [`Supervisor::last_crash`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Crash {
    /// The node at fault. `None` for a panic outside every `task:` worker.
    pub node: Option<&'static TaskNode>,
    /// What it did.
    pub cause: CrashCause,
    /// How many resets it has caused, this one included, since the last reset that was no crash.
    pub resets: u8,
}

/// The kind of a [`Crash`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CrashCause {
    /// The panic handler called [`Supervisor::record_panic`].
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

const FORMAT: u8 = 1;
const HEADER_WORDS: usize = 4;
/// An `optional` node boots disabled once it has caused this many resets in a row.
const QUARANTINE_AT: u8 = 3;
/// The times in the executors' words are in units of about 16 ms.
const TIME_SHIFT: u32 = (TICK_HZ / 64 + 1).ilog2();
/// A poll that began within this many of those units of an older one may have preempted it.
const PREEMPTION_WINDOW: u16 = 6;

/// The second byte of word 1. Any other value is the code of a fatal fault.
struct Ending;

impl Ending {
    /// The firmware is running, or hung.
    const NONE: u8 = 0;
    const PANIC: u8 = 32;
    const PANIC_IN_NO_NODE: u8 = 33;
    const PLANNED: u8 = 34;
    /// Only in RAM.
    const HANG: u8 = 35;
}

/// Words 1 to 3.
#[derive(Clone, Copy, Default)]
struct Header {
    ending: u8,
    id: u8,
    error_code: u8,
    /// Nodes and their resets, the most recent first.
    strikes: [[u8; 2]; 4],
}

impl Header {
    fn words(self) -> [u32; 3] {
        let [[a, b], [c, d], [e, f], [g, h]] = self.strikes;
        [
            [FORMAT, self.ending, self.id, self.error_code],
            [a, b, c, d],
            [e, f, g, h],
        ]
        .map(u32::from_le_bytes)
    }

    fn from_words(words: [u32; 3]) -> Option<Self> {
        let [[format, ending, id, error_code], [a, b, c, d], [e, f, g, h]] =
            words.map(u32::to_le_bytes);
        let strikes = [[a, b], [c, d], [e, f], [g, h]];
        (format == FORMAT).then_some(Self {
            ending,
            id,
            error_code,
            strikes,
        })
    }

    fn resets_by(&self, id: u8) -> u8 {
        self.strikes
            .iter()
            .find(|pair| pair[0] == id && pair[1] != 0)
            .map_or(0, |pair| pair[1])
    }

    /// Counts a reset. A fifth node takes the place of the one with the fewest.
    fn strike(&mut self, id: u8) {
        let resets = self.resets_by(id);
        let fewest = |pair: &&mut [u8; 2]| (pair[0] != id || resets == 0, pair[1]);
        if let Some(pair) = self.strikes.iter_mut().min_by_key(fewest) {
            *pair = [id, resets.saturating_add(1)];
        }
    }
}

/// What a graph with a crash record keeps in RAM.
#[doc(hidden)]
pub struct CrashState {
    /// What this boot found, with the last reset counted. `None` until it has looked.
    found: Guarded<Header>,
    /// The first ending of this run is the cause, and what follows from it is not.
    ended: Byte<bool>,
}

impl CrashState {
    #[expect(
        clippy::new_without_default,
        reason = "only generated statics make one"
    )]
    pub const fn new() -> Self {
        Self {
            found: Guarded::new(),
            ended: Byte::new(),
        }
    }
}

#[doc(hidden)]
pub struct CrashPlan {
    pub plan: &'static Plan,
    pub state: &'static CrashState,
    /// Differs between firmwares: a hash of the crate's name and version and the nodes' names.
    pub fingerprint: u32,
    /// By id: 0 for the default executor, otherwise 1 more than the index of the node's.
    pub lanes: &'static [u8],
    pub lane_count: u8,
    pub read: fn(usize) -> u32,
    pub write: fn(usize, u32),
}

impl CrashPlan {
    pub const fn fingerprint(parts: &[&str]) -> u32 {
        let mut digest = CRC.digest();
        let mut index = 0;
        while index < parts.len() {
            digest.update(parts[index].as_bytes());
            digest.update(&[0]);
            index += 1;
        }
        digest.finalize()
    }

    /// Whether a store is large enough for a graph with this many executors, the default included.
    pub const fn fits<S: CrashStore>(_: &S, lane_count: u8) -> bool {
        S::WORDS >= HEADER_WORDS + lane_count as usize
    }

    fn checksum(&self, words: [u32; 3]) -> u32 {
        let mut digest = CRC.digest_with_initial(self.fingerprint);
        words
            .iter()
            .for_each(|word| digest.update(&word.to_le_bytes()));
        digest.finalize()
    }

    fn load(&self) -> Option<Header> {
        let words = [1, 2, 3].map(self.read);
        let header =
            Header::from_words(words).filter(|_| (self.read)(0) == self.checksum(words))?;
        (usize::from(header.id) < self.lanes.len().max(1)).then_some(header)
    }

    fn store(&self, header: Header) {
        let words = header.words();
        (1..)
            .zip(words)
            .for_each(|(index, word)| (self.write)(index, word));
        (self.write)(0, self.checksum(words));
    }

    /// Never 0, which is an executor that polls no worker.
    fn lane_word(id: u8, began: u16) -> u32 {
        let [low, high] = began.to_le_bytes();
        u32::from_le_bytes([id, low, high, id ^ low ^ high ^ 0xa5])
    }

    /// The nodes that are in a poll, each with the time that it began.
    fn polls(&self) -> impl Iterator<Item = (u8, u16)> + '_ {
        (0..self.lane_count).filter_map(|lane| {
            let word = (self.read)(HEADER_WORDS + usize::from(lane));
            let (id, began) = (word as u8, (word >> 8) as u16);
            let valid = word == Self::lane_word(id, began)
                && self.lanes.get(usize::from(id)) == Some(&lane);
            valid.then_some((id, began))
        })
    }

    /// The poll that began last, of those that began within `window` of the first.
    fn culprit(&self, window: u16) -> Option<u8> {
        let any = self.polls().next()?.1;
        let relative = |began: u16| began.wrapping_sub(any) as i16;
        let first = self.polls().map(|(_, began)| relative(began)).min()?;
        let candidates = self
            .polls()
            .filter(|&(_, began)| relative(began).abs_diff(first) <= window);
        candidates
            .max_by_key(|&(_, began)| relative(began))
            .map(|(id, _)| id)
    }

    /// Reads what the last run left and prepares the record for this one, the first time only.
    pub fn boot(&self) {
        self.found();
    }

    fn found(&self) -> Header {
        if let Some(found) = self.state.found.get() {
            return found;
        }
        let mut header = self.load().unwrap_or(Header {
            ending: Ending::PLANNED,
            ..Header::default()
        });
        // Polls that began long after the first got to run, so they did not block it.
        if header.ending == Ending::NONE
            && let Some(id) = self.culprit(PREEMPTION_WINDOW)
        {
            (header.ending, header.id) = (Ending::HANG, id);
        }
        match header.ending {
            Ending::NONE | Ending::PLANNED => header = Header::default(),
            Ending::PANIC_IN_NO_NODE => {}
            _ => header.strike(header.id),
        }
        let earlier = critical_section::with(|section| {
            let found = self.state.found.cell(section);
            found.replace(found.get().or(Some(header)))
        });
        earlier.unwrap_or_else(|| {
            self.begin_run(header);
            header
        })
    }

    fn begin_run(&self, found: Header) {
        (0..self.lane_count).for_each(|lane| (self.write)(HEADER_WORDS + usize::from(lane), 0));
        self.store(Header {
            strikes: found.strikes,
            ..Header::default()
        });
        for node in self
            .plan
            .all()
            .filter(|&node| Self::is_quarantined(&found, node))
        {
            self.plan.set_disabled(node, true);
        }
        if let Some(crash) = self.describe(found) {
            log_value!(warn, crash);
        }
    }

    fn is_quarantined(found: &Header, node: Node) -> bool {
        node.is(Traits::OPTIONAL) && found.resets_by(node.id) >= QUARANTINE_AT
    }

    /// How many resets had the node, or a member of its pool, disabled at boot.
    pub(crate) fn quarantined(&self, node: Node) -> Option<u8> {
        let found = self.state.found.get()?;
        let culprit = self
            .plan
            .peers(node)
            .find(|&peer| Self::is_quarantined(&found, peer))?;
        Some(found.resets_by(culprit.id))
    }

    fn describe(&self, found: Header) -> Option<Crash> {
        let cause = match found.ending {
            Ending::NONE => return None,
            Ending::PANIC_IN_NO_NODE => {
                return Some(Crash {
                    node: None,
                    cause: CrashCause::Panic,
                    resets: 1,
                });
            }
            Ending::PANIC => CrashCause::Panic,
            Ending::HANG => CrashCause::Hang,
            code => {
                let node = self.plan.node(found.id);
                CrashCause::Fault(FaultCode::unpack(code).cause(node, found.error_code)?)
            }
        };
        let node = Some(self.plan.public(found.id));
        Some(Crash {
            node,
            cause,
            resets: found.resets_by(found.id),
        })
    }

    pub(crate) fn record_fault(&self, id: u8, ending: u8, error_code: u8) {
        let strikes = self.found().strikes;
        if !self.state.ended.modify(false, true) {
            self.store(Header {
                ending,
                id,
                error_code,
                strikes,
            });
        }
    }
}

const CRC: crc::Crc<u32, crc::NoTable> = crc::Crc::<u32, crc::NoTable>::new(&crc::CRC_32_ISO_HDLC);

#[inline(always)]
fn mark_lane(node: &TaskNode, word: impl FnOnce(&CrashPlan) -> u32) {
    if let Some(crash) = node.plan.extras().crash {
        (crash.write)(
            HEADER_WORDS + usize::from(crash.lanes[usize::from(node.id)]),
            word(crash),
        );
    }
}

#[inline(never)]
pub(crate) fn enter_poll(node: &TaskNode) {
    mark_lane(node, |crash| {
        // With one executor there is nothing to compare the time with.
        let began = if crash.lane_count > 1 {
            Instant::now().as_ticks() >> TIME_SHIFT
        } else {
            0
        };
        CrashPlan::lane_word(node.id, began as u16)
    });
}

#[inline(never)]
pub(crate) fn leave_poll(node: &TaskNode) {
    mark_lane(node, |_| 0);
}

impl<const N: usize> Supervisor<N> {
    /// The crash that ended the last run, if the graph has a `crash_record:` and there was one.
    ///
    /// Garbage after a cold boot, a torn write and another firmware's record all read as `None`.
    pub fn last_crash(&self) -> Option<Crash> {
        let crash = self.plan.extras().crash?;
        crash.describe(crash.found())
    }

    /// Writes the panic, and the worker that was being polled, to the crash record.
    ///
    /// Call it from the panic handler, and from the hard fault handler. Without it, a panic in a
    /// worker reads as a hang of that worker.
    pub fn record_panic(&self) {
        if let Some(crash) = self.plan.extras().crash {
            crash.boot();
            match crash.culprit(u16::MAX) {
                Some(id) => crash.record_fault(id, Ending::PANIC, 0),
                None => crash.record_fault(0, Ending::PANIC_IN_NO_NODE, 0),
            }
        }
    }

    /// Says that the coming reset is no crash. A worker that resets the device calls this first, or
    /// it is taken to have hung.
    pub fn record_planned_reset(&self) {
        if let Some(crash) = self.plan.extras().crash {
            crash.record_fault(0, Ending::PLANNED, 0);
        }
    }
}
