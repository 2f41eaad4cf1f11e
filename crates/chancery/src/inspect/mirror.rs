//! A graph of another firmware, rebuilt so that the firmware's own rules can explain its RAM.

use core::iter::once;

use embassy_time::{Duration, Instant};

use super::{Encoding, millis};
use crate::cell::{Byte, Packed};
use crate::crash::{CrashPlan, CrashState, Header};
use crate::engine::Signals;
use crate::plan::{
    Clauses, Clock, Extras, HolderBits, Leases, Plan, Recovery, Shared, Side, SlotPlan, Spec,
    Wiring,
};
use crate::slot::SlotState;
use crate::{Mode, Reason, SpawnerSlot, Status, TaskHandle, TaskNode};

/// Memory that is never freed. This crate has no allocator, so the caller brings it.
pub trait Arena {
    /// Stores the items.
    fn all<T: 'static>(items: impl IntoIterator<Item = T>) -> &'static [T];

    /// Stores one item.
    fn one<T: 'static>(item: T) -> &'static T {
        &Self::all(once(item))[0]
    }
}

/// What a status depends on in a node's declaration. Nodes are named by id, slots by position.
pub struct NodeOutline<'a> {
    pub name: &'a str,
    pub traits: u32,
    pub dependencies: &'a [u8],
    pub follows: &'a [u8],
    pub gates: &'a [usize],
    pub provides: &'a [usize],
    /// The first and the last member of its pool.
    pub pool: (u8, u8),
    pub record: u8,
    /// The first and the longest, in milliseconds, if declared.
    pub backoff: Option<[u32; 2]>,
}

/// A resource's or an executor's slot.
pub struct SlotOutline<'a> {
    pub name: &'a str,
    pub is_executor: bool,
}

/// Copies of a graph's statics, from a little-endian target. One that the graph lacks is empty.
pub struct Ram<'a> {
    pub handles: &'a [u8],
    pub sides: &'a [u8],
    pub recoveries: &'a [u8],
    pub crash: &'a [u8],
    /// By id.
    pub leases: &'a [&'a [u8]],
    /// By position.
    pub filled: &'a [bool],
}

/// Answers [`TaskNode::status`] for a graph that runs elsewhere.
pub struct Mirror(&'static Plan);

/// For the references back to a plan, which no status follows.
static NOWHERE: Plan = Plan {
    handles: &[],
    nodes: &[],
    shared: &SHARED,
    spawn_reconciler: |_| Ok(()),
    sweep: |_, _, _| {},
    extras: None,
};
static SHARED: Shared = Shared::new();

impl Mirror {
    /// # Panics
    ///
    /// If an id or a position is out of range.
    pub fn new<A: Arena>(nodes: &[NodeOutline<'static>], slots: &[SlotOutline<'static>]) -> Self {
        let slots = A::all(slots.iter().map(|slot| {
            A::one(SlotPlan {
                name: slot.name,
                plan: &NOWHERE,
                state: A::one(SlotState::new()),
                consumers: &[],
                owners: &[],
                provided: false,
                empty: || {},
                executor: slot.is_executor.then(|| A::one(SpawnerSlot::new())),
            })
        }));
        let nodes = A::all((0..=u8::MAX).zip(nodes).map(|(id, node)| {
            let (row, handle) = ((id, spec::<A>(nodes, id, slots)), A::one(TaskHandle::new()));
            A::one(TaskNode::new(
                node.name,
                Mode::Terminate,
                row,
                handle,
                &NOWHERE,
            ))
        }));
        let plan = |extras| {
            A::one(Plan {
                handles: &[],
                nodes,
                extras,
                ..NOWHERE
            })
        };
        let crash = CrashPlan {
            plan: plan(None),
            state: A::one(CrashState::new()),
            fingerprint: 0,
            lanes: &[],
            stacks: &[],
            read: |_| 0,
            write: |_, _| {},
        };
        Self(plan(Some(A::one(Extras {
            sides: A::all(nodes.iter().map(|_| Side::new())),
            recoveries: A::all(nodes.iter().map(|_| Recovery::new())),
            slots,
            crash: Some(A::one(crash)),
            ..Extras::NONE
        }))))
    }

    /// Takes over the target's state. `None` if `ram` is too short for `encoding`.
    pub fn load(&self, encoding: &Encoding, ram: &Ram<'_>) -> Option<()> {
        let extras = self.0.extras();
        for (node, bytes) in records(self.0.nodes, ram.handles, encoding.handle_size) {
            let handle = node.handle;
            copy(&handle.link, bytes, encoding.link)?;
            copy(&handle.flags, bytes, encoding.flags)?;
            copy(&handle.error_code, bytes, encoding.error_code)?;
            copy(&handle.phase, bytes, encoding.phase)?;
            copy(&handle.intent, bytes, encoding.intent)?;
            copy(&handle.fault, bytes, encoding.fault)?;
            // A deadline means nothing without the target's clock, which only its driver can read.
            let signals = Signals::unpack(*bytes.get(encoding.signals)?);
            handle.signals.set(signals.difference(Signals::TIMED));
        }
        for (side, bytes) in records(extras.sides, ram.sides, encoding.side_size) {
            copy(&side.outlook, bytes, encoding.outlook)?;
        }
        for (recovery, bytes) in records(extras.recoveries, ram.recoveries, encoding.recovery_size)
        {
            let half = |offset| field(bytes, offset).map(u16::from_le_bytes);
            recovery.restarts.set(half(encoding.restarts)?);
            recovery.streak.set(half(encoding.streak)?);
            copy(&recovery.exited, bytes, encoding.exited)?;
        }
        for (node, bytes) in self.0.all().zip(ram.leases) {
            if !bytes.is_empty() {
                let count = u32::from_le_bytes(field(bytes, encoding.lease_count)?);
                node.leases()?.count.set(count);
            }
        }
        for (slot, &filled) in extras.slots.iter().zip(ram.filled) {
            slot.state.set_filled(filled);
        }
        if !ram.crash.is_empty() {
            let mut found = Header::default();
            let strikes: [u8; 8] = field(ram.crash, encoding.strikes)?;
            found.strikes.as_flattened_mut().copy_from_slice(&strikes);
            extras.crash?.state.found.replace(Some(found));
        }
        Some(())
    }

    /// As of the last [`Self::load`]. In [`Reason::Retrying`], `retry_in` is the whole back-off.
    pub fn status(&self, id: u8) -> Status {
        let mut status = self.0.status(self.0.node(id), || Instant::MIN);
        if let Some(Reason::Retrying { retry_in, .. }) = &mut status.reason {
            *retry_in = Duration::from_millis(retry_in.as_ticks() / Clock::DEFAULT.ticks(1));
        }
        status
    }
}

impl Encoding {
    /// A node's wrapping count of ticks in polls, and its longest poll. `None` without tracing.
    pub fn poll_ticks(&self, handles: &[u8], id: u8) -> Option<[u32; 2]> {
        let handle = handles.get(usize::from(id) * self.handle_size..)?;
        let word = |offset| field(handle, offset).filter(|_| offset != 0);
        Some([word(self.exec_ticks)?, word(self.max_poll_ticks)?].map(u32::from_le_bytes))
    }
}

fn spec<A: Arena>(nodes: &[NodeOutline<'static>], id: u8, slots: &[&'static SlotPlan]) -> Spec {
    let node = &nodes[usize::from(id)];
    let dependents = (0..=u8::MAX)
        .zip(nodes)
        .filter_map(|(other, it)| it.dependencies.contains(&id).then_some(other));
    let slots_at = |positions: &[usize]| A::all(positions.iter().map(|&at| slots[at]));
    // The mirror's clock unit stands for a millisecond, whatever the two tick rates are.
    let default = [Clock::FIRST_BACKOFF, Clock::LONGEST_BACKOFF].map(|ticks| millis(ticks) as u32);
    let [first_backoff, longest_backoff] = node.backoff.unwrap_or(default);
    let wiring = Wiring {
        follows: node.follows,
        gates: slots_at(node.gates),
        provides: slots_at(node.provides),
        leases: Some(A::one(Leases::<[HolderBits; 0]>::new())),
        ..Wiring::NONE
    };
    Spec {
        edges: A::all(node.dependencies.iter().copied().chain(dependents)),
        clauses: A::one(Clauses {
            slot_timeout: 0,
            start_timeout: 0,
            ack_timeout: 0,
            watchdog: 0,
            linger: 0,
            first_backoff,
            longest_backoff,
            max_restarts: 0,
            pool: node.pool,
            wiring: Some(A::one(wiring)),
        }),
        spawn: |_| Ok(()),
        traits: node.traits as u16,
        dependency_count: node.dependencies.len() as u8,
        record: node.record,
    }
}

fn records<'a, T>(
    own: &'a [T],
    ram: &'a [u8],
    size: usize,
) -> impl Iterator<Item = (&'a T, &'a [u8])> {
    own.iter().zip(ram.chunks(size.max(1)))
}

fn field<const N: usize>(record: &[u8], offset: usize) -> Option<[u8; N]> {
    record.get(offset..)?.first_chunk().copied()
}

fn copy<T: Packed>(byte: &Byte<T>, record: &[u8], offset: usize) -> Option<()> {
    record.get(offset).map(|&bits| byte.set(T::unpack(bits)))
}
