//! embassy-supervisor 0.3.5.

use embassy_executor::Spawner;
pub use embassy_supervisor::Supervisor;

pub fn pass(spawner: &Spawner) -> Spawner {
    *spawner
}

/// This version has no `run`.
#[cfg(serves)]
#[embassy_executor::task]
pub async fn serve(spawner: Spawner) {
    use crate::script::Outcome;
    use embassy_futures::select::{Either, select};
    use embassy_supervisor::wait_control;

    let supervisor = Supervisor::new(&crate::graph::GRAPH);
    supervisor.start(spawner).await.check();
    loop {
        let Either::Second(command) = select(supervisor.run_pools(spawner), wait_control()).await
        else {
            continue;
        };
        supervisor.apply_control(command, spawner).await;
    }
}

#[cfg(any(script = "control", script = "control_calls"))]
mod control;
#[cfg(any(script = "control", script = "control_calls"))]
pub use control::*;

#[cfg(any(script = "control", script = "control_calls", script = "gateway"))]
pub use embassy_supervisor::request_control as request;

pub type Exit = ();

/// This version has no notion of a failure.
pub fn exit(node: &'static embassy_supervisor::TaskNode, _outcome: Result<(), u8>) -> Exit {
    node.ack_dropped();
}
