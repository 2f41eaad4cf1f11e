//! Introducing the tasks that a graph spawns to their nodes.

use embassy_executor::{SpawnError, SpawnToken, Spawner};

use crate::TaskNode;

/// A shell introduces itself in its first poll, so only tracing and names need its token.
#[inline(always)]
pub fn adopted<S>(
    node: &TaskNode,
    tethered: bool,
    token: Result<SpawnToken<S>, SpawnError>,
) -> Result<SpawnToken<S>, SpawnError> {
    let needed = tethered || cfg!(any(feature = "trace", feature = "metadata-names"));
    token.inspect(|token| {
        if needed {
            node.adopt(token);
        }
    })
}

#[inline(always)]
pub fn name_reconciler<S>(_token: &SpawnToken<S>) {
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
