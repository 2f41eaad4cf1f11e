//! embassy-supervisor 0.12.0.

use embassy_executor::Spawner;
pub use embassy_supervisor::Supervisor;

pub fn pass(spawner: &Spawner) -> &Spawner {
    spawner
}

#[cfg(serves)]
#[embassy_executor::task]
pub async fn serve(spawner: Spawner) {
    let supervisor = Supervisor::new(&crate::graph::GRAPH);
    #[cfg(not(any(script = "recovery", script = "gateway")))]
    supervisor.run(&spawner).await;
    #[cfg(any(script = "recovery", script = "gateway"))]
    embassy_futures::select::select(supervisor.run(&spawner), recovery::restart_stale()).await;
    panic!("the supervisor returned a fault");
}

#[cfg(any(script = "control", script = "control_calls"))]
mod control;
#[cfg(any(script = "control", script = "control_calls"))]
pub use control::*;

#[cfg(any(script = "control", script = "control_calls", script = "gateway"))]
pub fn request(node: &'static embassy_supervisor::TaskNode, op: embassy_supervisor::ControlOp) {
    assert!(embassy_supervisor::try_request_control(node, op).is_ok());
}

#[cfg(any(script = "recovery", script = "gateway"))]
pub use recovery::{Exit, exit};

/// This version reports a stall and restarts on request; the application joins the two.
#[cfg(any(script = "recovery", script = "gateway"))]
mod recovery {
    use embassy_supervisor::{ControlOp, HealthKind, TaskNode, try_request_control, wait_health};

    use crate::script::Outcome;

    pub type Exit = ();

    pub fn exit(node: &'static TaskNode, outcome: Result<(), u8>) -> Exit {
        node.ack_dropped();
        if outcome.is_err() {
            try_request_control(node, ControlOp::Restart).check();
        }
    }

    pub async fn restart_stale() {
        loop {
            let event = wait_health().await;
            if let HealthKind::Stale { .. } = event.kind {
                try_request_control(event.node, ControlOp::Restart).check();
            }
        }
    }
}
