//! Chancery.

pub use chancery::Supervisor;
use chancery::TaskNode;
use embassy_executor::Spawner;

pub fn pass(spawner: &Spawner) -> Spawner {
    *spawner
}

#[cfg(serves)]
#[embassy_executor::task]
pub async fn serve(spawner: Spawner) {
    Supervisor::new(&crate::graph::GRAPH).run(spawner).await;
}

#[cfg(any(script = "control", script = "control_calls"))]
mod control;
#[cfg(any(script = "control", script = "control_calls"))]
pub use control::*;

#[cfg(any(script = "control", script = "control_calls", script = "gateway"))]
pub use embassy_supervisor::request_control as request;

pub type Exit = Result<(), u8>;

/// Returning is the acknowledgement, and the graph says what follows an error.
pub fn exit(_node: &'static TaskNode, outcome: Result<(), u8>) -> Exit {
    outcome
}
