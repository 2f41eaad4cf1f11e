//! What a node reports is what its task is doing.

use crate::support::*;

#[chancery_sim::test]
async fn status_follows_a_node_through_its_whole_life(sim: Sim) {
    supervisor_graph! {
        node NET = Terminate, task: net, resources: [SPI: u8], reports_ready;
        node APP = Terminate, deps: [NET], task: slow_to_stop(10);
    }
    async fn net(node: &'static TaskNode, _: &mut u8) {
        ready_after(node, 10).await;
    }
    let asleep = (State::Stopped, Some(Reason::Asleep));
    assert_eq!(condition(&NET), asleep);

    let supervisor = Supervisor::new(&GRAPH);
    sim.spawn(supervisor.start(sim.spawner()));
    sim.settle().await;
    assert_eq!(NET.status().to_string(), "waiting (slot spi is empty)");
    assert_eq!(APP.status().to_string(), "stopped (waiting for net)");
    assert!(!NET.is_running());

    SPI.provide(0);
    sim.settle().await;
    assert_eq!(condition(&NET), (State::Starting, Some(Reason::NotReady)));
    assert!(NET.is_running());

    sim.advance(millis(10)).await;
    assert_eq!(condition(&APP), (State::Running, None));

    sim.spawn(supervisor.teardown());
    sim.advance(millis(5)).await;
    assert_eq!(condition(&APP), (State::Stopping, Some(Reason::Asleep)));
    assert_eq!(condition(&NET), (State::Running, None));
    assert!(APP.is_running() && APP.shutdown_requested() && !NET.shutdown_requested());

    sim.advance(millis(5)).await;
    assert_eq!([condition(&NET), condition(&APP)], [asleep; 2]);
}

#[chancery_sim::test]
async fn a_failed_node_says_why_and_keeps_the_fault_after_it_recovers(sim: Sim) {
    supervisor_graph! { node APP = Terminate, task: hold, resources: [SPI: u8]; }
    let supervisor = Supervisor::new(&GRAPH);
    supervisor.start(sim.spawner()).await.unwrap_err();
    let cause = Cause::SlotEmpty("spi");
    assert_eq!(condition(&APP), (State::Failed, Some(Reason::Fault(cause))));
    SPI.provide(0);
    supervisor.start(sim.spawner()).await.unwrap();
    assert_eq!(condition(&APP), (State::Running, None));
    assert_eq!(APP.status().last_fault, Some(cause));
}

#[chancery_sim::test]
async fn a_higher_tier_sees_an_exit_before_the_reconciler_has_run(sim: Sim) {
    supervisor_graph! {
        executor FAST;
        node JOB = Terminate, executor: FAST, task: job;
    }
    async fn job(_: &'static TaskNode) {
        Timer::after_millis(5).await;
    }
    FAST.set(sim.tier(1).spawner());
    Supervisor::new(&GRAPH).start(sim.spawner()).await.unwrap();
    chancery_sim::burn(millis(10));
    assert_eq!(condition(&JOB), (State::Finished, Some(Reason::Finished)));
    assert!(!JOB.is_running());
}

#[chancery_sim::test]
async fn a_run_begins_idle(sim: Sim) {
    supervisor_graph! { node APP = Terminate, task: serve; }
    let supervisor = Supervisor::new(&GRAPH);
    supervisor.start(sim.spawner()).await.unwrap();
    APP.mark_busy();
    assert!(APP.is_busy());
    supervisor.restart(&APP).await;
    assert!(!APP.is_busy());
}
