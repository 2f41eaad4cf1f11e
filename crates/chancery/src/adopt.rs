//! Introducing the tasks that a graph spawns to their nodes.

use core::task::Poll;

use embassy_executor::{SpawnError, SpawnToken, Spawner};

use crate::TaskNode;

/// What a call to an `#[embassy_executor::task]` returns.
#[diagnostic::on_unimplemented(
    message = "`spawn:` takes an `#[embassy_executor::task]`, but this function is not one",
    label = "write `task:` for a plain `async fn`, or put `#[embassy_executor::task]` on it"
)]
pub trait Spawnable {
    type Task;

    fn into_token(self) -> Result<SpawnToken<Self::Task>, SpawnError>;
}

#[diagnostic::do_not_recommend]
impl<S> Spawnable for Result<SpawnToken<S>, SpawnError> {
    type Task = S;

    #[inline(always)]
    fn into_token(self) -> Self {
        self
    }
}

/// A shell introduces itself in its first poll, so only tracing and names need its token.
#[inline(always)]
pub fn adopted<T: Spawnable>(
    node: &TaskNode,
    tethered: bool,
    token: T,
) -> Result<SpawnToken<T::Task>, SpawnError> {
    let needed = tethered || cfg!(any(feature = "trace", feature = "metadata-names"));
    token.into_token().inspect(|token| {
        if needed {
            node.adopt(token);
        }
    })
}

#[inline(always)]
pub fn name_own_task<S>(_token: &SpawnToken<S>) {
    #[cfg(feature = "metadata-names")]
    _token.metadata().set_name("chancery");
}

/// Out of line, where the copies for each type of token are identical and become one.
#[inline(never)]
pub fn spawn<S>(
    token: Result<SpawnToken<S>, SpawnError>,
    spawner: Spawner,
) -> Result<(), SpawnError> {
    token.map(|token| spawner.spawn(token))
}

/// The body of a task that follows a `spawn:` task onto its executor, and reports it up once that
/// has had a pass.
pub async fn report_first_pass(node: &TaskNode) {
    let mut first = true;
    core::future::poll_fn(|context| {
        if !core::mem::take(&mut first) {
            return Poll::Ready(());
        }
        // One pass polls in reverse order, so the task may not have been polled yet.
        context.waker().wake_by_ref();
        Poll::Pending
    })
    .await;
    node.report_up();
}

pub fn report_up(node: &TaskNode) {
    node.report_up();
}
