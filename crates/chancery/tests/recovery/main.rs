//! Readiness, failure, hangs, power and the crash record, in virtual time.

mod acquiring;
mod answers;
mod bystanders;
mod crash;
mod crash_format;
mod demand;
mod device;
mod errors;
mod events;
#[cfg(feature = "pool")]
mod exempt_queues;
mod feeding;
mod finished_on_demand;
mod heartbeat;
mod leases;
#[cfg(feature = "log")]
mod logging;
mod overtaking;
mod profiles;
mod readiness;
mod restart_calls;
mod restart_policy;
mod scenarios;
mod second_leases;
mod spared;
mod stopping;
#[path = "../support/mod.rs"]
mod support;
mod unanswered;
