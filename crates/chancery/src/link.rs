//! The byte through which the reconciler and a node's task talk: one's order, the other's report.
//!
//! Both change it only in a critical section, so an order can be withdrawn until it is taken.

use crate::cell::{Packed, packed_enum, packed_newtype};

packed_enum! {
    /// What the reconciler wants of the task. From `Stop` on, each is harsher than the last.
    pub(crate) enum Order {
        /// Nothing has been asked yet.
        Rest,
        /// Build the worker's future. The shell turns this into `Run`.
        Begin,
        Run,
        /// Leave `wait_resume`. The worker turns this into `Run`.
        Resume,
        Stop,
        /// `Stop` if the worker hears it in one more poll, otherwise `Drop`.
        Abort,
        Drop,
        /// `Drop`, and empty the slots that the run filled. The shell turns this into `Drop`.
        Release,
    }
}

packed_enum! {
    /// What the task last said about the run.
    pub(crate) enum Report {
        /// No run, or one that was dropped.
        Idle,
        Finished,
        /// Acknowledged, then returned.
        BowedOut,
        Failed,
        /// A slot was emptied after the reconciler had checked it, so the worker never began.
        Starved,
        /// In a poll that begins or resumes the run, where the reconciler may see it before it returns.
        Begun,
        Up,
        Acked,
        /// Acknowledged, and waiting in `wait_resume`.
        Parked,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Link(u8);

impl Link {
    /// A mask for [`Byte::modify`](crate::cell::Byte::modify).
    pub(crate) const ALL: Self = Self(0xff);
    pub(crate) const BEGIN: Self = Self::new(Order::Begin, Report::Idle);
    /// A run that is up, with no order waiting.
    pub(crate) const STEADY: Self = Self::new(Order::Run, Report::Up);
    /// A run that is up, and asked to stop.
    pub(crate) const STOP: Self = Self::new(Order::Stop, Report::Up);

    #[inline(always)]
    pub(crate) const fn new(order: Order, report: Report) -> Self {
        Self((order as u8) << 4 | report as u8)
    }

    #[inline(always)]
    pub(crate) fn order(self) -> Order {
        Order::unpack(self.0 >> 4 & 7)
    }

    #[inline(always)]
    pub(crate) fn report(self) -> Report {
        Report::unpack(self.0 & 15)
    }

    #[inline(always)]
    pub(crate) fn with_order(self, order: Order) -> Self {
        Self(self.0 & 15 | (order as u8) << 4)
    }

    #[inline(always)]
    pub(crate) fn with_report(self, report: Report) -> Self {
        Self(self.0 & !15 | report as u8)
    }

    /// Whether the order is `order` or a harsher one.
    #[inline(always)]
    pub(crate) fn is_ordered(self, order: Order) -> bool {
        self.0 >= Self::new(order, Report::Idle).0
    }

    #[inline(always)]
    pub(crate) fn asked_to_stop(self) -> bool {
        self.is_ordered(Order::Stop)
    }

    /// Whether a shell holds a worker's future.
    #[inline(always)]
    pub(crate) fn is_alive(self) -> bool {
        self.0 & 15 >= Report::Begun as u8
    }

    #[inline(always)]
    pub(crate) fn is_acked(self) -> bool {
        self.0 & 15 >= Report::Acked as u8
    }
}

packed_newtype!(Link);
