//! What the manual says follows from a node's clauses.

use crate::shape::{Body, DEFAULT_ACK_TIMEOUT, DEFAULT_START_TIMEOUT, Millis, Mode, Node, Restart};

impl Node {
    pub fn ack_limit(&self) -> Millis {
        self.ack_timeout.unwrap_or(DEFAULT_ACK_TIMEOUT)
    }

    pub fn start_limit(&self) -> Millis {
        self.start_timeout.unwrap_or(DEFAULT_START_TIMEOUT)
    }

    pub fn takes_leases(&self) -> bool {
        self.mode == Mode::OnDemand && self.member.is_none()
    }

    /// Its first poll does not make it up.
    pub fn is_slow_to_start(&self) -> bool {
        self.reports_ready || self.declares_handle() || self.provides_parcel
    }

    /// An end without an error counts as a failure, and is retried.
    pub fn must_keep_running(&self) -> bool {
        self.restart == Some(Restart::Always) || self.member.is_some()
    }

    pub fn survives_failure(&self) -> bool {
        self.optional || self.restart.is_some() && self.max_restarts.is_none()
    }

    pub fn survives_exit(&self) -> bool {
        !self.must_keep_running() || self.optional || self.max_restarts.is_none()
    }

    pub fn survives_overrun(&self) -> bool {
        match self.body {
            Body::Task => self.kill || self.restart.is_some() || self.watchdog,
            Body::Cancel => true,
            Body::Spawn => false,
        }
    }
}
