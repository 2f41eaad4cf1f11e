//! Making a worker misbehave, with no help from its code.

use chancery::{TaskNode, test_hooks};

use crate::machine::Machine;
use crate::sim::Sim;
use crate::watch::Watched;

/// The code in the `Cause::Error` of a node that [`Sim::fail`] has failed.
pub const INJECTED_ERROR: u8 = 255;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Misbehaviour {
    Fail,
    Hang,
    IgnoreStop,
}

#[track_caller]
pub(crate) fn inject(node: &'static TaskNode, misbehaviour: Option<Misbehaviour>) {
    let watched: &Watched = Machine::current().watch.of(node);
    assert!(
        watched.declared.has_shell,
        "{} has no `task:` worker, and the kit cannot reach into any other task",
        node.name
    );
    if misbehaviour == Some(Misbehaviour::Fail) {
        test_hooks::expect_failures();
    }
    watched.misbehaviour.set(misbehaviour);
    test_hooks::wake_shell(node);
}

/// Each of these applies to the node's present run or, if it has none, to its next, and ends with
/// that run. Each panics unless the node is declared with `task:`.
///
/// ```
/// use chancery::{Cause, State, Supervisor, TaskNode, supervisor_graph};
/// use embassy_time::Duration;
///
/// supervisor_graph! { node MODEM = Terminate, task: modem, restart: on_failure; }
/// # async fn modem(node: &'static TaskNode) { node.wait_shutdown().await }
///
/// # fn main() { chancery_sim::run(async |sim| {
/// let supervisor = Supervisor::new(&GRAPH);
/// supervisor.start(sim.spawner()).await.unwrap();
/// sim.fail(&MODEM);
/// sim.advance(Duration::from_secs(1)).await;
/// assert_eq!(MODEM.status().restarts, 1);
///
/// sim.hang(&MODEM);
/// sim.heal(&MODEM);
/// sim.ignore_stop(&MODEM);
/// supervisor.teardown().await;
/// assert_eq!(MODEM.status().last_fault, Some(Cause::AckTimeout));
/// assert_eq!(MODEM.status().state, State::Stopped);
/// # }) }
/// ```
impl Sim {
    /// Drops the worker where it waits, as if it had returned the error [`INJECTED_ERROR`].
    #[track_caller]
    pub fn fail(self, node: &'static TaskNode) {
        inject(node, Some(Misbehaviour::Fail));
    }

    /// Leaves the worker where it waits: it does not beat, come up or hear a stop.
    #[track_caller]
    pub fn hang(self, node: &'static TaskNode) {
        inject(node, Some(Misbehaviour::Hang));
    }

    /// Lets the worker run until it is asked to stop, and hangs it then.
    #[track_caller]
    pub fn ignore_stop(self, node: &'static TaskNode) {
        inject(node, Some(Misbehaviour::IgnoreStop));
    }

    /// Takes back any of the above. A hung worker carries on.
    #[track_caller]
    pub fn heal(self, node: &'static TaskNode) {
        inject(node, None);
    }
}
