//! What requests mean while the graph is torn down.

use chancery::{ControlCommand, ControlOp};

use crate::support::*;

supervisor_graph! {
    node RADIO = OnDemand, task: ready_after(10), reports_ready;
    node APP = OnDemand, deps: [RADIO], task: serve;
}

static SUPERVISOR: Supervisor<2> = Supervisor::new(&GRAPH);

async fn apply(sim: Sim, node: Node, op: ControlOp) {
    let call = SUPERVISOR.try_apply_control(ControlCommand { node, op }, sim.spawner());
    assert_eq!(call.await, Ok(()));
}

#[chancery_sim::test]
async fn an_activation_waits_for_its_node_only_while_awake(sim: Sim) {
    apply(sim, &RADIO, ControlOp::Activate).await;
    assert_eq!((now_ms(), RADIO.is_running()), (0, false));
    started(sim, &GRAPH).await.stop_node(&RADIO).await;
    apply(sim, &RADIO, ControlOp::Activate).await;
    assert_eq!((now_ms(), RADIO.is_running()), (20, true));
}

#[chancery_sim::test]
async fn an_activation_outlasts_a_second_teardown(sim: Sim) {
    apply(sim, &RADIO, ControlOp::Activate).await;
    SUPERVISOR.teardown().await;
    started(sim, &GRAPH).await;
    assert!(RADIO.is_running());
}

#[chancery_sim::test]
async fn an_activation_after_stop_node_starts_nothing(sim: Sim) {
    SUPERVISOR.stop_node(&RADIO).await;
    apply(sim, &RADIO, ControlOp::Activate).await;
    assert_idle(sim).await;
    assert_eq!(journal(), NOTHING);
}

#[chancery_sim::test]
async fn an_activation_leaves_a_started_node_running(sim: Sim) {
    SUPERVISOR.start_node(&RADIO, sim.spawner()).await.unwrap();
    apply(sim, &RADIO, ControlOp::Activate).await;
    assert_idle(sim).await;
    assert_eq!(journal(), ["+radio"]);
}

#[chancery_sim::test]
async fn an_activation_outlasts_a_dependent_that_started_the_node_early(sim: Sim) {
    apply(sim, &RADIO, ControlOp::Activate).await;
    SUPERVISOR.start_node(&APP, sim.spawner()).await.unwrap();
    started(sim, &GRAPH).await.stop_node(&APP).await;
    assert_idle(sim).await;
    assert!(RADIO.is_running());
}

#[chancery_sim::test]
async fn a_deactivation_cancels_an_activation(sim: Sim) {
    apply(sim, &RADIO, ControlOp::Activate).await;
    apply(sim, &RADIO, ControlOp::Deactivate).await;
    RADIO.set_disabled(false);
    started(sim, &GRAPH).await;
    assert!(!RADIO.is_running());
}

#[chancery_sim::test]
async fn a_deactivation_cancels_start_node(sim: Sim) {
    supervisor_graph! { node LOG = Terminate, task: serve; }
    SUPERVISOR.start_node(&LOG, sim.spawner()).await.unwrap();
    apply(sim, &LOG, ControlOp::Deactivate).await;
    LOG.set_disabled(false);
    assert_idle(sim).await;
    assert_eq!(journal(), ["+log", "-log"]);
}
