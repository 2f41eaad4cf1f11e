//! Every wait is bounded, by a duration in any of its forms.

use crate::support::*;

const DAY_MS: u64 = 24 * 3_600_000;

#[chancery_sim::test]
async fn every_form_of_a_duration_means_what_it_says(sim: Sim) {
    const BASE_MS: u32 = 40;
    const PATIENCE: Duration = Duration::from_millis(1234);
    supervisor_graph! {
        node DEFAULT = Terminate, task: deaf;
        node BARE = Terminate, task: deaf, ack_timeout: 150;
        node MILLIS = Terminate, task: deaf, ack_timeout: 250ms;
        node SECONDS = Terminate, task: deaf, ack_timeout: 5s;
        node MINUTES = Terminate, task: deaf, ack_timeout: 2min;
        node INTEGER = Terminate, task: deaf, ack_timeout: 2 * BASE_MS;
        node SUM = Terminate, task: deaf, ack_timeout: 2 * 30 + 1;
        node NAMED = Terminate, task: deaf, ack_timeout: PATIENCE;
        node BUILT = Terminate, task: deaf, ack_timeout: Duration::from_secs(3);
    }
    let supervisor = Supervisor::new(&GRAPH);
    supervisor.start(sim.spawner()).await.unwrap();
    let bounds: [u64; 9] = [2000, 150, 250, 5000, 120_000, 80, 61, 1234, 3000];
    for (node, bound) in GRAPH.iter().zip(bounds) {
        let began: u64 = now_ms();
        let result = supervisor.try_stop_node(node).await;
        assert_eq!(result, fault(node, Cause::AckTimeout));
        assert_eq!(now_ms() - began, bound, "{}", node.name);
    }
}

#[chancery_sim::test]
async fn the_longest_timeout_is_neither_early_nor_coarsens_a_short_one(sim: Sim) {
    supervisor_graph! {
        node LONG = Terminate, task: deaf, ack_timeout: 576h;
        node SHORT = Terminate, task: deaf, ack_timeout: 50ms;
    }
    sim.set_time_limit(millis(30 * DAY_MS));
    let supervisor = Supervisor::new(&GRAPH);
    supervisor.start(sim.spawner()).await.unwrap();
    let long = sim.spawn(supervisor.try_stop_node(&LONG));
    supervisor.try_stop_node(&SHORT).await.unwrap_err();
    assert!((50..=60).contains(&now_ms()), "{} ms", now_ms());
    assert_eq!(long.await, fault(&LONG, Cause::AckTimeout));
    assert!((24 * DAY_MS..24 * DAY_MS + 10).contains(&now_ms()));
}

#[chancery_sim::test]
async fn a_timeout_is_exact_across_the_wrap_of_32_bit_ticks(sim: Sim) {
    supervisor_graph! { node APP = Terminate, task: deaf, kill; }
    sim.start_at(Instant::from_ticks(1 << 31) - millis(1000));
    let supervisor = Supervisor::new(&GRAPH);
    // The second round crosses 2^32.
    for _ in 0..2 {
        supervisor.start(sim.spawner()).await.unwrap();
        let began: Instant = Instant::now();
        supervisor.teardown().await;
        assert_eq!(began.elapsed(), millis(2000));
        sim.advance(Duration::from_ticks(1 << 31) - millis(2000))
            .await;
    }
}

#[chancery_sim::test]
async fn each_node_has_its_whole_ack_timeout_from_when_it_is_asked(sim: Sim) {
    supervisor_graph! {
        node A = Terminate, task: slow_to_stop(1900);
        node B = Terminate, deps: [A], task: slow_to_stop(1900);
    }
    let supervisor = Supervisor::new(&GRAPH);
    supervisor.start(sim.spawner()).await.unwrap();
    assert_eq!((supervisor.try_teardown().await, now_ms()), (Ok(()), 3800));
}

#[chancery_sim::test]
async fn slot_timeout_counts_from_when_the_dependencies_are_up(sim: Sim) {
    supervisor_graph! {
        node BUS = Terminate, task: ready_after(500), reports_ready;
        node APP = Terminate, deps: [BUS], task: hold, resources: [PORT: u8], slot_timeout: 70;
    }
    let result = Supervisor::new(&GRAPH).try_start(sim.spawner()).await;
    assert_eq!(result, fault(&APP, Cause::SlotEmpty("port")));
    assert_eq!(now_ms(), 570);
}

#[chancery_sim::test]
async fn a_slot_timeout_of_zero_passes_a_full_slot_and_fails_an_empty_one(sim: Sim) {
    supervisor_graph! {
        node APP = Terminate, task: hold, resources: [PORT: u8], slot_timeout: 0;
    }
    let supervisor = Supervisor::new(&GRAPH);
    let result = supervisor.try_start(sim.spawner()).await;
    assert_eq!(result, fault(&APP, Cause::SlotEmpty("port")));
    PORT.provide(1);
    assert_eq!(supervisor.try_start(sim.spawner()).await, Ok(()));
    assert_eq!(now_ms(), 0);
}

#[chancery_sim::test]
async fn a_worker_that_never_gets_ready_is_dropped_after_30_seconds(sim: Sim) {
    supervisor_graph! { node MODEM = Terminate, task: deaf, reports_ready; }
    let result = Supervisor::new(&GRAPH).try_start(sim.spawner()).await;
    assert_eq!(result, fault(&MODEM, Cause::StartTimeout));
    assert_eq!(now_ms(), 30_000);
    assert_idle(sim).await;
    assert_eq!(journal(), ["+modem", "-modem"]);
}

#[chancery_sim::test]
async fn a_start_on_an_executor_that_never_runs_is_bounded(sim: Sim) {
    supervisor_graph! {
        executor OTHER;
        node APP = Terminate, executor: OTHER, task: serve, start_timeout: 1s;
    }
    OTHER.set(sim.core().spawner());
    sim.core()
        .spawn(async { chancery_sim::burn(millis(600_000)) });
    embassy_time::Timer::after_millis(1).await;
    let result = Supervisor::new(&GRAPH).try_start(sim.spawner()).await;
    assert_eq!(result.map_err(|fault| fault.node), Err(&APP));
    assert!(now_ms() <= 3001, "{} ms", now_ms());
}
