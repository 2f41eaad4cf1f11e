//! `spawn:` tasks, and tasks that the application spawns.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use embassy_executor::{SpawnError, Spawner};

use crate::support::*;

#[embassy_executor::task(pool_size = 3)]
async fn by_hand(node: &'static TaskNode) {
    serve(node).await;
    node.ack_dropped();
}

/// Keeps its only storage for a while after it has acknowledged.
#[embassy_executor::task]
async fn lingering(node: &'static TaskNode, millis: u64) {
    let _run = Run::begin(node);
    node.wait_shutdown().await;
    node.ack_dropped();
    Timer::after_millis(millis).await;
}

#[chancery_sim::test]
async fn spawned_tasks_begin_in_order_and_end_in_reverse(sim: Sim) {
    supervisor_graph! {
        node A = Terminate, spawn: by_hand;
        node B = Terminate, deps: [A], spawn: self::by_hand();
        node C = Terminate, deps: [B], spawn: |spawner: Spawner| {
            spawner.spawn(by_hand(&C)?);
            Ok(())
        };
        node D = Terminate, deps: [C], task: serve;
    }
    let supervisor = Supervisor::new(&GRAPH);
    for _ in 0..3 {
        supervisor.start(sim.spawner()).await.unwrap();
        supervisor.teardown().await;
        assert_eq!(journal(), ["+a", "+b", "+c", "+d", "-d", "-c", "-b", "-a"]);
    }
    assert_eq!(now_ms(), 0);
    assert_idle(sim).await;
}

#[chancery_sim::test]
async fn extras_of_a_spawned_task_are_evaluated_at_each_spawn(sim: Sim) {
    supervisor_graph! { node APP = Terminate, spawn: numbered(SPAWNS.fetch_add(1, Relaxed)); }
    static SPAWNS: AtomicU32 = AtomicU32::new(0);
    #[embassy_executor::task]
    async fn numbered(node: &'static TaskNode, number: u32) {
        consume_number(node, number).await;
        node.ack_dropped();
    }
    let supervisor = Supervisor::new(&GRAPH);
    for _ in 0..2 {
        supervisor.start(sim.spawner()).await.unwrap();
        supervisor.teardown().await;
    }
    assert_eq!(journal(), ["app got 0", "app got 1"]);
}

#[chancery_sim::test]
async fn busy_storage_is_retried_at_doubling_delays(sim: Sim) {
    supervisor_graph! { node APP = Terminate, spawn: lingering(300); }
    let supervisor = Supervisor::new(&GRAPH);
    supervisor.start(sim.spawner()).await.unwrap();
    supervisor.teardown().await;
    let before: u64 = sim.polls();
    assert_eq!(supervisor.try_start(sim.spawner()).await, Ok(()));
    sim.settle().await;
    assert_eq!(journal(), ["+app", "-app", "+app"]);
    assert!((300..=600).contains(&now_ms()), "{} ms", now_ms());
    assert!(sim.polls() - before < 60, "{}", sim.polls() - before);
    assert_idle(sim).await;
}

#[chancery_sim::test]
async fn storage_that_stays_busy_fails_the_start_at_the_ack_timeout(sim: Sim) {
    supervisor_graph! { node APP = Terminate, spawn: lingering(60_000), ack_timeout: 500ms; }
    let supervisor = Supervisor::new(&GRAPH);
    supervisor.start(sim.spawner()).await.unwrap();
    supervisor.teardown().await;
    let result = supervisor.try_start(sim.spawner()).await;
    assert_eq!(result, fault(&APP, Cause::StorageBusy));
    assert_eq!(now_ms(), 500);
}

#[chancery_sim::test]
async fn a_closure_that_fails_keeps_dependents_down(sim: Sim) {
    supervisor_graph! {
        node BASE = Terminate, spawn: |_| Err(SpawnError::Busy);
        node APP = Terminate, deps: [BASE], task: serve;
    }
    assert!(Supervisor::new(&GRAPH).start(sim.spawner()).await.is_err());
    assert_eq!(BASE.status().state, State::Failed);
    assert_idle(sim).await;
    assert_eq!(journal(), NOTHING);
}

#[chancery_sim::test]
async fn a_spawned_task_on_another_core_survives_immediate_restarts(sim: Sim) {
    supervisor_graph! {
        executor OTHER;
        node APP = Terminate, executor: OTHER, spawn: prompt;
    }
    #[embassy_executor::task]
    async fn prompt(node: &'static TaskNode) {
        serve(node).await;
        node.ack_dropped();
    }
    OTHER.set(sim.core().spawner());
    let supervisor = Supervisor::new(&GRAPH);
    for seed in 0..300 {
        sim.shuffle(seed);
        assert_eq!(supervisor.try_start(sim.spawner()).await, Ok(()));
        assert_eq!(supervisor.try_teardown().await, Ok(()));
        assert_eq!(journal(), ["+app", "-app"]);
    }
}

#[chancery_sim::test]
async fn a_spawned_pause_task_is_resumed_in_place(sim: Sim) {
    supervisor_graph! { node RADIO = Pause, spawn: radio; }
    #[embassy_executor::task]
    async fn radio(node: &'static TaskNode) {
        pausing(node).await;
    }
    let supervisor = Supervisor::new(&GRAPH);
    supervisor.start(sim.spawner()).await.unwrap();
    supervisor.teardown().await;
    supervisor.start(sim.spawner()).await.unwrap();
    assert_idle(sim).await;
    assert_eq!(journal(), ["+radio", "|radio", ">radio"]);
}

#[chancery_sim::test]
async fn a_node_with_no_task_is_marked_up_in_its_turn_and_stopped_like_any(sim: Sim) {
    supervisor_graph! {
        node BUS = Terminate, task: ready_after(10), reports_ready;
        node MINE = Terminate, deps: [BUS];
        node APP = Terminate, deps: [MINE], task: serve;
    }
    let supervisor = Supervisor::new(&GRAPH);
    let start = sim.spawn(supervisor.start(sim.spawner()));
    sim.advance(millis(5)).await;
    assert!(!MINE.is_running());
    start.await.unwrap();
    assert!(MINE.is_running());
    sim.spawner().spawn(by_hand(&MINE).unwrap());
    sim.settle().await;
    supervisor.teardown().await;
    assert_eq!(
        journal(),
        ["+bus", "+app", "+mine", "-app", "-mine", "-bus"]
    );
}

#[chancery_sim::test]
async fn a_pause_task_that_was_spawned_before_the_start_pauses_and_resumes(sim: Sim) {
    supervisor_graph! { node MINE = Pause; }
    sim.spawn(pausing(&MINE));
    sim.settle().await;
    let supervisor = Supervisor::new(&GRAPH);
    supervisor.start(sim.spawner()).await.unwrap();
    supervisor.teardown().await;
    supervisor.resume_pausable();
    assert_idle(sim).await;
    assert_eq!(journal(), ["+mine", "|mine", ">mine"]);
    assert!(MINE.is_running());
}

#[chancery_sim::test]
async fn an_applications_task_may_be_spawned_again_before_the_next_start(sim: Sim) {
    supervisor_graph! { node MINE = Terminate; }
    let supervisor = Supervisor::new(&GRAPH);
    for _ in 0..2 {
        sim.spawner().spawn(by_hand(&MINE).unwrap());
        supervisor.start(sim.spawner()).await.unwrap();
        sim.settle().await;
        assert_eq!(journal(), ["+mine"]);
        supervisor.teardown().await;
        assert_eq!(journal(), ["-mine"]);
    }
}

#[chancery_sim::test]
async fn a_task_on_a_lower_tier_can_be_restarted_in_the_instant_that_it_is_up(sim: Sim) {
    supervisor_graph! {
        executor LOW;
        node APP = Terminate, executor: LOW, spawn: hands_over;
    }
    /// Leaves its work, and the acknowledgement, to another task.
    #[embassy_executor::task]
    async fn hands_over(node: &'static TaskNode) {
        run_once(node).await;
    }
    LOW.set(sim.spawner().make_send());
    let high = sim.tier(1);
    let restart = high.spawn(async move {
        let supervisor = Supervisor::new(&GRAPH);
        supervisor.try_start(high.local_spawner()).await?;
        APP.ack_dropped();
        supervisor.try_restart(&APP).await
    });
    assert_eq!(restart.await, Ok(()));
    sim.settle().await;
    assert_eq!(beginnings(&APP), [0, 0]);
}
