//! Words 4 and up: the worker that each executor is polling, and which of those is at fault.
//!
//! A hang writes nothing, so a word that is still set at the next boot is all that names it.

use core::sync::atomic::Ordering;

use embassy_time::{Instant, TICK_HZ};

use super::CrashPlan;
use super::header::HEADER_WORDS;
use crate::TaskNode;

/// Times are in units of about 16 ms.
const TIME_SHIFT: u32 = (TICK_HZ / 64 + 1).ilog2();
/// A poll that began within this many of those units of an older one may have preempted it.
const PREEMPTION_WINDOW: u16 = 6;
const MAX_DEPTH: usize = 15;
/// A stack is marked two small frames below the shell, so a panic can be that much above its mark.
const STACK_SLACK_BYTES: usize = 256;

/// A poll of a worker that has not returned.
#[derive(Clone, Copy, Default)]
struct OpenPoll {
    id: u8,
    began: u16,
    /// How many polls were open when it began. It orders those that began in one unit of time.
    depth: u8,
}

impl OpenPoll {
    /// Never 0, which is an executor that polls no worker.
    fn encode(self) -> u32 {
        let fields = u32::from(self.id) | u32::from(self.began) << 8 | u32::from(self.depth) << 24;
        let halves = fields ^ fields << 16;
        let bytes = halves ^ halves << 8;
        let nibbles = bytes ^ bytes << 4;
        fields | (nibbles >> 28 ^ 0xa) << 28
    }

    fn decode(word: u32) -> Option<Self> {
        let poll = Self {
            id: word as u8,
            began: (word >> 8) as u16,
            depth: (word >> 24) as u8 & 0xf,
        };
        (poll.encode() == word).then_some(poll)
    }
}

impl CrashPlan {
    fn lane_of(&self, id: u8) -> usize {
        self.lanes[usize::from(id)].into()
    }

    fn lane_words(&self) -> core::ops::Range<usize> {
        HEADER_WORDS..HEADER_WORDS + self.stacks.len()
    }

    fn open_polls(&self) -> impl Iterator<Item = OpenPoll> {
        self.lane_words().zip(0..).filter_map(|(index, lane)| {
            OpenPoll::decode((self.read)(index))
                .filter(|poll| self.lanes.get(usize::from(poll.id)) == Some(&lane))
        })
    }

    pub(super) fn clear_polls(&self) {
        self.lane_words().for_each(|index| (self.write)(index, 0));
    }

    /// The oldest poll that the reset cut short, or the one that preempted it.
    ///
    /// Polls that began long after the oldest are taken for healthy tiers and cores at work.
    pub(super) fn hung_node(&self) -> Option<u8> {
        let origin: u16 = self.open_polls().next()?.began;
        let began = |poll: &OpenPoll| poll.began.wrapping_sub(origin) as i16;
        let oldest: i16 = self.open_polls().map(|poll| began(&poll)).min()?;
        self.open_polls()
            .filter(|poll| began(poll).abs_diff(oldest) <= PREEMPTION_WINDOW)
            .max_by_key(|poll| (began(poll), poll.depth))
            .map(|poll| poll.id)
    }

    /// The worker in whose poll the caller runs.
    ///
    /// Tiers nest on their core's stack, and each core has its own. So it is the poll that began
    /// nearest above the caller's frame, whatever other cores are doing.
    pub(super) fn calling_node(&self) -> Option<u8> {
        let lowest: usize = stack_position().saturating_sub(STACK_SLACK_BYTES);
        let stack = |id: &u8| self.stacks[self.lane_of(*id)].load(Ordering::Relaxed);
        self.open_polls()
            .map(|poll| poll.id)
            .filter(|id| self.stacks.len() == 1 || stack(id) >= lowest)
            .min_by_key(stack)
    }
}

#[inline(always)]
fn stack_position() -> usize {
    let local: u8 = 0;
    core::hint::black_box(&raw const local).addr()
}

#[inline(never)]
pub(crate) fn enter_poll(node: &TaskNode) {
    let Some(crash) = node.plan.extras().crash else {
        return;
    };
    crash.end_row_if_stable();
    let lane: usize = crash.lane_of(node.id);
    let mut poll = OpenPoll {
        id: node.id,
        ..OpenPoll::default()
    };
    // With one executor there is no other poll to tell this one from.
    if crash.stacks.len() > 1 {
        crash.stacks[lane].store(stack_position(), Ordering::Relaxed);
        poll.began = (Instant::now().as_ticks() >> TIME_SHIFT) as u16;
        let open = crash.lane_words().filter(|&index| (crash.read)(index) != 0);
        poll.depth = open.count().min(MAX_DEPTH) as u8;
    }
    (crash.write)(HEADER_WORDS + lane, poll.encode());
}

#[inline(never)]
pub(crate) fn leave_poll(node: &TaskNode) {
    if let Some(crash) = node.plan.extras().crash {
        (crash.write)(HEADER_WORDS + crash.lane_of(node.id), 0);
    }
}
