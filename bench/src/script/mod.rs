//! What the application does. A build runs one script, as its main task.
//!
//! The steps that scripts share are macros, not `async fn`s: each level of `async fn` would add a
//! state machine that the baseline, whose calls never wait, does not have.

/// The result of a supervisor's call, which some contenders return and others panic with.
pub trait Outcome {
    fn check(self);
}

impl Outcome for () {
    fn check(self) {}
}

impl<T, E> Outcome for Result<T, E> {
    fn check(self) {
        assert!(self.is_ok());
    }
}

/// Times `$action`, in which exactly so many workers must start and stop.
macro_rules! window {
    ($name:literal, starts: $starts:expr, stops: $stops:expr, $action:expr) => {
        crate::probe::open($starts, $stops);
        crate::script::Outcome::check($action);
        crate::probe::close($name).await;
    };
}

/// Stops `$workers` workers, sleeps, and starts them again.
#[allow(unused_macros, reason = "not every script sleeps")]
macro_rules! sleep_and_wake {
    ($supervisor:ident, $spawner:ident, $workers:expr) => {
        window!("teardown", starts: 0, stops: $workers, $supervisor.teardown().await);
        // The time driver's critical section for this timer would hide the supervisor's.
        #[cfg(not(feature = "timed-sections"))]
        embassy_time::Timer::after_millis(1).await;
        window!("respawn", starts: $workers, stops: 0,
            $supervisor.respawn_terminate(crate::contender::pass(&$spawner)).await);
    };
}

/// Times each call in a window of its own. They go through one table, so that the window
/// `nothing` differs from the others only in the call.
#[allow(unused_macros, reason = "not every script times calls")]
macro_rules! time_calls {
    ($node:ident = $subject:expr; $($(#[$only:meta])* $name:literal => $call:expr,)*) => {{
        type Call = fn(&'static embassy_supervisor::TaskNode);
        static CALLS: &[(&str, Call)] = &[
            ("nothing", |_| {}),
            $($(#[$only])* ($name, |$node| {
                let _ = $node;
                #[allow(clippy::unit_arg, reason = "some calls have a result")]
                let _ = core::hint::black_box($call);
            }),)*
        ];
        for (name, call) in core::hint::black_box(CALLS) {
            crate::probe::open(0, 0);
            call($subject);
            crate::probe::close(name).await;
        }
    }};
}

#[cfg_attr(script = "calls", path = "calls.rs")]
#[cfg_attr(script = "control", path = "control.rs")]
#[cfg_attr(script = "control_calls", path = "control_calls.rs")]
#[cfg_attr(script = "cycle", path = "cycle.rs")]
#[cfg_attr(script = "gateway", path = "gateway.rs")]
#[cfg_attr(script = "lease", path = "lease.rs")]
#[cfg_attr(script = "lease_calls", path = "lease_calls.rs")]
#[cfg_attr(script = "pause", path = "pause.rs")]
#[cfg_attr(script = "profile", path = "profile.rs")]
#[cfg_attr(script = "queue", path = "queue.rs")]
#[cfg_attr(script = "recovery", path = "recovery.rs")]
#[cfg_attr(script = "recovery_calls", path = "recovery_calls.rs")]
#[cfg_attr(script = "relay", path = "relay.rs")]
#[cfg_attr(script = "restart", path = "restart.rs")]
mod chosen;

pub use chosen::run;
