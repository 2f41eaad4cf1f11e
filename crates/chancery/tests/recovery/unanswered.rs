//! A failure to start that no call is waiting for is fatal, whatever calls came before.

use crate::support::*;

#[chancery_sim::test]
#[should_panic(expected = "fatal at 10 ms, top: returned error 7")]
async fn start_does_not_answer_for_a_node_that_it_left_held(sim: Sim) {
    supervisor_graph! {
        on_fatal: fatal;
        node BASE = Terminate, task: serve, disabled;
        node TOP = Terminate, deps: [BASE], task: fails_at_once;
    }
    started(sim, &GRAPH).await;
    until(sim, 10).await;
    BASE.set_disabled(false);
    sim.settle().await;
}

#[chancery_sim::test]
#[should_panic(expected = "fatal at 10 ms, app: returned error 7")]
async fn start_node_does_not_answer_for_a_later_run(sim: Sim) {
    supervisor_graph! {
        on_fatal: fatal;
        node APP = Terminate, task: starts_only_once;
    }
    let supervisor = Supervisor::new(&GRAPH);
    supervisor.start_node(&APP, sim.spawner()).await.unwrap();
    until(sim, 10).await;
    APP.request_restart();
    sim.settle().await;
}

#[chancery_sim::test]
#[should_panic(expected = "fatal at 0 ms, app: returned error 7")]
async fn resume_pausable_answers_for_nothing(sim: Sim) {
    supervisor_graph! {
        on_fatal: fatal;
        node APP = Pause, task: fails_at_once;
    }
    let supervisor = Supervisor::new(&GRAPH);
    supervisor.attach(sim.spawner());
    supervisor.resume_pausable();
    sim.settle().await;
}

#[chancery_sim::test]
#[should_panic(expected = "fatal at 200 ms, top: returned error 7")]
async fn a_call_made_during_a_retry_does_not_answer_for_the_nodes_behind_it(sim: Sim) {
    supervisor_graph! {
        on_fatal: fatal;
        node LINK = Terminate, task: link, reports_ready, restart: on_failure;
        node OTHER = Terminate, task: serve, disabled;
        node TOP = Terminate, deps: [LINK, OTHER], task: fails_at_once;
    }
    async fn link(node: Node) -> Result<(), u8> {
        if now_ms() == 0 {
            return Err(BROKEN);
        }
        ready_after(node, 100).await;
        Ok(())
    }
    let supervisor = started(sim, &GRAPH).await;
    until(sim, 150).await;
    supervisor.start_node(&OTHER, sim.spawner()).await.unwrap();
    until(sim, 300).await;
}

#[chancery_sim::test]
#[should_panic(expected = "fatal at 110 ms, maker: returned error 7")]
async fn nobody_answers_for_a_provider_that_a_restart_policy_cycles(sim: Sim) {
    supervisor_graph! {
        on_fatal: fatal;
        node MAKER = Terminate, task: maker, provides: [PART];
        node USER = Terminate, task: user, resources: [PART: consume u8], restart: on_failure;
    }
    async fn maker(node: Node) -> Result<(), u8> {
        PART.provide(1);
        starts_only_once(node).await
    }
    async fn user(node: Node, _part: u8) -> Result<(), u8> {
        fails_after(node, &[10]).await
    }
    started(sim, &GRAPH).await;
    until(sim, 1000).await;
}
