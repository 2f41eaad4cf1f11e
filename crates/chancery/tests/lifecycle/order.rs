//! Up in order, down in order, and no needless waiting.

use crate::support::*;

#[chancery_sim::test]
async fn a_chain_begins_in_order_and_ends_in_reverse_without_a_timer(sim: Sim) {
    supervisor_graph! {
        node C = Terminate, deps: [B], task: serve;
        node A = Terminate, deps: [], task: serve;
        node B = Terminate, deps: [A], task: serve;
    }
    let supervisor = Supervisor::new(&GRAPH);
    for _ in 0..3 {
        let began: u64 = now_ms();
        supervisor.start(sim.spawner()).await.unwrap();
        assert_eq!(journal(), ["+a", "+b", "+c"]);
        assert_eq!(now_ms(), began);
        assert_idle(sim).await;

        let began: u64 = now_ms();
        supervisor.teardown().await;
        assert_eq!(journal(), ["-c", "-b", "-a"]);
        assert_eq!(now_ms(), began);
        assert_idle(sim).await;
    }
}

#[chancery_sim::test]
async fn a_diamond_starts_in_the_time_of_its_critical_path(sim: Sim) {
    supervisor_graph! {
        node ROOT = Terminate, task: ready_after(10), reports_ready;
        node LEFT = Terminate, deps: [ROOT], task: ready_after(30), reports_ready;
        node RIGHT = Terminate, deps: [ROOT], task: ready_after(50), reports_ready;
        node TIP = Terminate, deps: [LEFT, RIGHT], task: ready_after(5), reports_ready;
        node APART = Terminate, task: ready_after(60), reports_ready;
    }
    Supervisor::new(&GRAPH).start(sim.spawner()).await.unwrap();
    assert_eq!(now_ms(), 65);
    assert_idle(sim).await;
}

#[chancery_sim::test]
async fn uneven_branches_stop_in_the_time_of_the_longest(sim: Sim) {
    // Stopping a layer at a time would take 100 + 100 + 10.
    supervisor_graph! {
        node ROOT = Terminate, task: slow_to_stop(10);
        node LEFT = Terminate, deps: [ROOT], task: slow_to_stop(100);
        node LEFT_TIP = Terminate, deps: [LEFT], task: slow_to_stop(1);
        node RIGHT = Terminate, deps: [ROOT], task: slow_to_stop(2);
        node RIGHT_TIP = Terminate, deps: [RIGHT], task: slow_to_stop(100);
    }
    let supervisor = Supervisor::new(&GRAPH);
    supervisor.start(sim.spawner()).await.unwrap();
    supervisor.teardown().await;
    assert_eq!(now_ms(), 112);
    assert_idle(sim).await;
}

#[chancery_sim::test]
async fn clean_up_after_an_acknowledgement_is_waited_for(sim: Sim) {
    supervisor_graph! {
        node BUS = Terminate, task: serve;
        node USB = Terminate, deps: [BUS], task: usb;
    }
    async fn usb(node: &'static TaskNode) {
        let _run = Run::begin(node);
        node.wait_shutdown().await;
        node.ack_dropped();
        Timer::after_millis(50).await;
    }
    let supervisor = Supervisor::new(&GRAPH);
    supervisor.start(sim.spawner()).await.unwrap();
    supervisor.teardown().await;
    assert_eq!(journal(), ["+bus", "+usb", "-usb", "-bus"]);
    assert_eq!(now_ms(), 50);
}

#[chancery_sim::test]
async fn order_holds_through_a_finished_node(sim: Sim) {
    supervisor_graph! {
        node BUS = Terminate, task: serve;
        node SETUP = Terminate, deps: [BUS], task: run_once;
        node APP = Terminate, deps: [SETUP], task: slow_to_stop(20);
    }
    let supervisor = Supervisor::new(&GRAPH);
    supervisor.start(sim.spawner()).await.unwrap();
    assert_eq!(journal(), ["+bus", "+setup", "-setup", "+app"]);
    assert_eq!(SETUP.status().state, State::Finished);
    supervisor.teardown().await;
    assert_eq!(journal(), ["-app", "-bus"]);
}

#[chancery_sim::test]
async fn order_holds_through_a_detached_node(sim: Sim) {
    supervisor_graph! {
        node BUS = Terminate, task: serve;
        node DAEMON = Terminate, deps: [BUS], task: serve;
        node APP = Terminate, deps: [DAEMON], task: slow_to_stop(20);
    }
    let supervisor = Supervisor::new(&GRAPH);
    supervisor.start(sim.spawner()).await.unwrap();
    DAEMON.set_detached(true);
    journal();
    supervisor.teardown().await;
    assert_eq!(journal(), ["-app", "-bus"]);
    supervisor.start(sim.spawner()).await.unwrap();
    assert_eq!(journal(), ["+bus", "+app"]);
}

#[chancery_sim::test]
async fn after_orders_a_start_but_does_not_bind(sim: Sim) {
    supervisor_graph! {
        node APP = Terminate, after: [LOG], task: serve;
        node LOG = Terminate, task: ready_after(20), reports_ready;
    }
    let supervisor = Supervisor::new(&GRAPH);
    let start = sim.spawn(supervisor.start(sim.spawner()));
    sim.advance(millis(19)).await;
    assert_eq!(journal(), ["+log"]);
    start.await.unwrap();
    supervisor.stop_node(&LOG).await;
    assert_eq!(journal(), ["+app", "-log"]);
}

#[chancery_sim::test]
async fn after_does_not_wait_for_a_disabled_node(sim: Sim) {
    supervisor_graph! {
        node LOG = Terminate, task: serve, disabled;
        node APP = Terminate, after: [LOG], task: serve;
    }
    Supervisor::new(&GRAPH).start(sim.spawner()).await.unwrap();
    assert_eq!(journal(), ["+app"]);
}

#[chancery_sim::test]
async fn clear_ready_holds_dependents_until_set_ready(sim: Sim) {
    supervisor_graph! {
        node LINK = Terminate, task: ready_after(1), reports_ready;
        node APP = Terminate, deps: [LINK], task: serve;
    }
    Supervisor::new(&GRAPH).start(sim.spawner()).await.unwrap();
    LINK.clear_ready();
    assert_idle(sim).await;
    assert_eq!(journal(), ["+link", "+app", "-app"]);
    LINK.set_ready();
    assert_idle(sim).await;
    assert_eq!(journal(), ["+app"]);
}
