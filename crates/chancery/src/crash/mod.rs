//! A few words that survive a reset, and say which node caused it.
//!
//! The format is in docs/recovery.md. Firmware in the field depends on it.

mod header;
mod polls;
mod report;
mod store;

use core::sync::atomic::AtomicUsize;

use embassy_time::Instant;

pub(crate) use self::header::Header;
use self::header::{CRC, Ending, HEADER_WORDS};
pub(crate) use self::polls::{enter_poll, leave_poll};
pub use self::report::{Crash, CrashCause};
pub use self::store::CrashStore;
use crate::Supervisor;
use crate::TaskNode;
use crate::cell::{Byte, Guarded, Packed};
use crate::fault::FaultCode;
use crate::plan::{Plan, Traits};
use crate::text::log_value;

/// An `optional` node boots disabled once it has caused this many resets in a row.
const QUARANTINE_AT: u8 = 3;

/// A run this long ends the row. Without that, rare crashes would add up over a device's life.
const STABLE_AT: Instant = Instant::from_secs(60 * 60);

/// What a graph with a crash record keeps in RAM.
#[doc(hidden)]
pub struct CrashState {
    /// What this boot found, with the last reset counted. `None` until it has looked.
    pub(crate) found: Guarded<Header>,
    /// The first ending of this run is the cause, and what follows from it is not.
    ended: Byte<bool>,
    /// The earlier runs' resets still count.
    in_a_row: Byte<bool>,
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
            in_a_row: Byte::new(),
        }
    }
}

#[doc(hidden)]
pub struct CrashPlan {
    pub plan: &'static Plan,
    pub state: &'static CrashState,
    /// Differs between firmwares: a hash of the graph's module path, its crate's version and
    /// the nodes' names.
    pub fingerprint: u32,
    /// By id: 0 for the default executor, otherwise 1 more than the index of the node's.
    pub lanes: &'static [u8],
    /// By executor: where on its stack its latest poll of a worker began.
    pub stacks: &'static [AtomicUsize],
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

    fn load(&self) -> Option<Header> {
        Header::decode(core::array::from_fn(self.read), self.fingerprint)
            .filter(|header| usize::from(header.id) < self.lanes.len().max(1))
    }

    fn store(&self, header: Header) {
        for (index, word) in header.encode(self.fingerprint).into_iter().enumerate() {
            (self.write)(index, word);
        }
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
        if header.ending == Ending::NONE
            && let Some(id) = self.hung_node()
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
        self.clear_polls();
        self.state
            .in_a_row
            .set(found.strikes.iter().any(|&[_, resets]| resets != 0));
        self.store(self.running(found));
        for node in self
            .plan
            .all()
            .filter(|&node| Self::is_quarantined(&found, node))
        {
            self.plan.set_disabled(node, true);
        }
        if let Some(crash) = self.describe(found) {
            log_value!(error, "before the last reset: {}", crash);
        }
    }

    /// The record of a run that has not ended.
    fn running(&self, found: Header) -> Header {
        let counts = |&[id, _]: &[u8; 2]| {
            // A stable run says nothing about a node that it left out.
            let node = self.plan.nodes.get(usize::from(id));
            self.state.in_a_row.get() || node.is_some_and(|node| Self::is_quarantined(&found, node))
        };
        Header {
            strikes: found
                .strikes
                .map(|pair| if counts(&pair) { pair } else { [0; 2] }),
            ..Header::default()
        }
    }

    /// Called before a fatal fault and before a worker's poll, since a hang writes nothing. It needs no timer, and
    /// reads the clock only after a crash.
    #[inline(always)]
    pub(crate) fn end_row_if_stable(&self) {
        if self.state.in_a_row.get() {
            self.check_uptime();
        }
    }

    #[inline(never)]
    fn check_uptime(&self) {
        if crate::wake::now() >= STABLE_AT
            && self.state.in_a_row.modify(true, false)
            && !self.state.ended.get()
        {
            self.store(self.running(self.found()));
        }
    }

    fn is_quarantined(found: &Header, node: &TaskNode) -> bool {
        node.is(Traits::OPTIONAL) && found.resets_by(node.id) >= QUARANTINE_AT
    }

    /// How many resets had the node, or a member of its pool, disabled at boot.
    pub(crate) fn quarantined(&self, node: &TaskNode) -> Option<u8> {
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
        let node = Some(self.plan.node(found.id));
        Some(Crash {
            node,
            cause,
            resets: found.resets_by(found.id),
        })
    }

    pub(crate) fn record_fault(&self, id: u8, ending: u8, error_code: u8) {
        let strikes = self.running(self.found()).strikes;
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
            match crash.calling_node() {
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
