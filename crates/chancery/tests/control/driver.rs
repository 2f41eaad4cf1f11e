//! The two ways to drive a graph, and the requests that they serve.

use chancery::{ControlOp, Graph, Supervisor, TaskNode, request_control, wait_control};
use chancery_sim::Sim;
use embassy_futures::select::{Either, select};

use crate::support::forget;

/// Runs each `async fn(Sim, Driver)` as two tests, one for each [`Driver`].
macro_rules! with_each_driver {
    ($($scenario:ident),* $(,)?) => {$(
        mod $scenario {
            use crate::driver::Driver;

            #[chancery_sim::test]
            async fn under_run(sim: chancery_sim::Sim) {
                super::$scenario(sim, Driver::Run).await;
            }

            #[chancery_sim::test]
            async fn under_a_select_loop(sim: chancery_sim::Sim) {
                super::$scenario(sim, Driver::SelectLoop).await;
            }
        }
    )*};
}

#[derive(Clone, Copy)]
pub enum Driver {
    Run,
    SelectLoop,
}

impl Driver {
    /// Starts the graph and serves it from a task of its own. Empties the journal once it is idle.
    pub async fn boot<const N: usize>(self, sim: Sim, graph: &'static Graph<N>) -> Supervisor<N> {
        let (supervisor, spawner) = (Supervisor::new(graph), sim.spawner());
        sim.spawn(async move {
            if let Self::Run = self {
                supervisor.run(spawner).await;
            }
            supervisor.start(spawner).await.unwrap();
            loop {
                let woken = select(supervisor.run_pools(spawner), wait_control()).await;
                if let Either::Second(command) = woken {
                    supervisor.apply_control(command, spawner).await;
                }
            }
        });
        sim.settle().await;
        forget();
        supervisor
    }
}

pub fn activate(node: &'static TaskNode) {
    request_control(node, ControlOp::Activate);
}

pub fn deactivate(node: &'static TaskNode) {
    request_control(node, ControlOp::Deactivate);
}
