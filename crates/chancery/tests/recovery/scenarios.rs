//! Situations from real devices, each with several clauses at work.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::support::*;

#[chancery_sim::test]
async fn mqtt_returns_with_the_new_handle_after_the_modem_fails(sim: Sim) {
    supervisor_graph! {
        node MODEM = OnDemand, task: provider(&STACK, 10, &[500]), provides: [STACK], restart: on_failure, backoff: 1s..1min;
        node MQTT = Terminate, task: consumer, resources: [STACK: shared usize];
    }
    started(sim, &GRAPH).await;
    until(sim, 5000).await;
    expect(&[
        "510 -modem",
        "510 -mqtt",
        "1510 +modem",
        "1520 +mqtt",
        "1520 mqtt got 1",
    ]);
}

#[chancery_sim::test]
async fn a_slow_modem_whose_first_boot_fails_gets_no_consumer_blamed(sim: Sim) {
    supervisor_graph! {
        node MODEM = OnDemand, task: modem, provides: [STACK], restart: on_failure;
        node MQTT = Terminate, task: consumer, resources: [STACK: shared usize];
    }
    async fn modem(node: Node) -> Result<(), u8> {
        let run = Run::begin(node);
        Timer::after_secs(2).await;
        if run.index == 0 {
            return Err(BROKEN);
        }
        STACK.provide(run.index);
        run.live(&[]).await
    }
    run(sim, &GRAPH);
    until(sim, 5000).await;
    assert_eq!(beginnings(&MQTT), [4100]);
    expect_status(&MQTT, "running");
}

#[chancery_sim::test]
async fn a_hung_modem_is_dropped_3_s_after_its_last_beat_and_gets_the_same_uart(sim: Sim) {
    supervisor_graph! {
        node MODEM = Terminate, task: modem, resources: [UART: String], watchdog: 3s, restart: on_failure;
    }
    async fn modem(node: Node, uart: &mut String) {
        let _run = Run::begin(node);
        uart.push_str("AT;");
        note(&uart);
        Timer::after_millis(1234).await;
        node.beat();
        std::future::pending::<()>().await;
    }
    UART.provide(String::new());
    started(sim, &GRAPH).await;
    until(sim, 5000).await;
    expect(&["4234 -modem", "4334 +modem", "4334 AT;AT;"]);
}

#[chancery_sim::test]
async fn a_worker_that_always_fails_at_once_lets_siblings_run_and_the_cpu_sleep(sim: Sim) {
    supervisor_graph! {
        node BAD = Terminate, task: fails_at_once, restart: on_failure;
        node GOOD = Terminate, task: finishes_after(1000);
    }
    started(sim, &GRAPH).await;
    until(sim, 51_100).await;
    assert_eq!(GOOD.status().state, State::Finished);
    let before: u64 = sim.polls();
    until(sim, 81_099).await;
    assert_eq!((sim.polls(), BAD.status().restarts), (before, 9));
}

#[chancery_sim::test]
async fn an_optional_sensor_gives_up_while_the_rest_run_and_the_hardware_is_fed(sim: Sim) {
    supervisor_graph! {
        node BUS = Terminate, task: serve;
        node SENSOR = Terminate, deps: [BUS], task: fails_at_once, restart: on_failure, max_restarts: 3, optional;
    }
    let supervisor = run(sim, &GRAPH);
    sim.spawn(async move {
        supervisor
            .feed_watchdog(Duration::from_secs(1), || note("fed"))
            .await
    });
    until(sim, 10_000).await;
    expect_status(&SENSOR, "failed (returned error 7), 3 restarts");
    expect_status(&BUS, "running");
    forget();
    until(sim, 12_000).await;
    expect(&["11000 fed", "12000 fed"]);
}

#[chancery_sim::test]
async fn sleep_during_the_modems_boot_is_prompt_and_leaves_no_timer(sim: Sim) {
    supervisor_graph! {
        node MODEM = Terminate, task: deaf, provides: [STACK], restart: on_failure, watchdog: 3s;
        node MQTT = Terminate, task: consumer, resources: [STACK: shared usize];
    }
    let supervisor = run(sim, &GRAPH);
    until(sim, 500).await;
    supervisor.try_teardown().await.unwrap();
    sim.settle().await;
    expect(&["0 +modem", "500 -modem"]);
    assert_eq!(
        (sim.next_deadline(), MODEM.status().last_fault),
        (None, None)
    );
}

#[chancery_sim::test]
async fn sleep_during_a_backoff_is_prompt_and_leaves_no_timer(sim: Sim) {
    supervisor_graph! {
        node MODEM = Terminate, task: fails_after(&[10]), restart: on_failure, backoff: 1min..5min;
    }
    let supervisor = started(sim, &GRAPH).await;
    until(sim, 500).await;
    supervisor.try_teardown().await.unwrap();
    sim.settle().await;
    assert_eq!((now_ms(), sim.next_deadline()), (500, None));
    until(sim, 600_000).await;
    supervisor.try_start(sim.spawner()).await.unwrap();
    assert_eq!(beginnings(&MODEM), [0, 600_000]);
}

#[chancery_sim::test]
async fn paused_and_stopped_nodes_raise_no_alarm_and_are_watched_again_at_wake(sim: Sim) {
    supervisor_graph! {
        node PAUSED = Pause, task: pausing, watchdog: 1s, optional;
        node STOPPED = Terminate, task: serve, watchdog: 2s, optional;
    }
    started(sim, &GRAPH).await.teardown().await;
    assert_idle(sim).await;
    started(sim, &GRAPH).await;
    until(sim, 3_700_000).await;
    expect(&["3601000 -paused", "3602000 !stopped"]);
}

#[chancery_sim::test]
async fn a_runner_that_consumed_its_driver_has_the_provider_rebuild_it(sim: Sim) {
    supervisor_graph! {
        node CHIP = Terminate, task: provider(&DRIVER, 10, &[]), provides: [DRIVER];
        node RUNNER = Terminate, task: runner, resources: [DRIVER: consume usize], restart: on_failure;
    }
    async fn runner(node: Node, driver: usize) -> Result<(), u8> {
        note(format_args!("runner got {driver}"));
        fails_after(node, &[40]).await
    }
    started(sim, &GRAPH).await;
    until(sim, 1000).await;
    expect(&[
        "50 -runner",
        "150 -chip",
        "150 +chip",
        "160 runner got 1",
        "160 +runner",
    ]);
}

#[chancery_sim::test]
async fn usb_finishes_disabling_before_its_dependency_stops(sim: Sim) {
    supervisor_graph! {
        node CLOCKS = Terminate, task: serve;
        node USB = Terminate, deps: [CLOCKS], task: usb, restart: on_failure;
    }
    async fn usb(node: Node) {
        node.until_shutdown(std::future::pending::<()>()).await;
        Timer::after_millis(25).await;
        note("usb disabled");
    }
    started(sim, &GRAPH).await.teardown().await;
    expect(&["25 usb disabled", "25 -clocks"]);
}

#[chancery_sim::test]
async fn a_thousand_sleeps_drop_each_rebuilt_value_exactly_once(sim: Sim) {
    supervisor_graph! {
        node RADIO = Terminate, task: radio, provides: [DRIVER];
        node STACK = Terminate, task: stack, resources: [DRIVER: consume Counted], provides: [SOCKET];
        node CLIENT = Terminate, task: client, resources: [SOCKET: Counted];
    }
    static BUILT: AtomicUsize = AtomicUsize::new(0);
    static DROPPED: AtomicUsize = AtomicUsize::new(0);
    pub struct Counted(());
    impl Drop for Counted {
        fn drop(&mut self) {
            DROPPED.fetch_add(1, Relaxed);
        }
    }
    fn build() -> Counted {
        BUILT.fetch_add(1, Relaxed);
        Counted(())
    }
    async fn radio(node: Node) {
        DRIVER.provide(build());
        node.wait_shutdown().await;
    }
    async fn stack(node: Node, _driver: Counted) {
        SOCKET.provide(build());
        node.wait_shutdown().await;
    }
    async fn client(node: Node, _socket: &mut Counted) {
        node.wait_shutdown().await;
    }
    for cycle in 1..=1000 {
        let supervisor = started(sim, &GRAPH).await;
        assert_eq!(DROPPED.load(Relaxed), 2 * cycle - 2);
        supervisor.try_teardown().await.unwrap();
        assert_eq!(
            (BUILT.load(Relaxed), DROPPED.load(Relaxed)),
            (2 * cycle, 2 * cycle)
        );
    }
}

#[chancery_sim::test]
async fn twelve_tasks_that_know_nothing_of_nodes_stop_and_restart(sim: Sim) {
    supervisor_graph! {
        node A = Terminate, task: old(0), cancel;
        node B = Terminate, task: old(1), cancel;
        node C = Terminate, task: old(2), cancel;
        node D = Terminate, task: old(3), cancel;
        node E = Terminate, task: old(4), cancel;
        node F = Terminate, task: old(5), cancel;
        node G = Terminate, task: old(6), cancel;
        node H = Terminate, task: old(7), cancel;
        node I = Terminate, task: old(8), cancel;
        node J = Terminate, task: old(9), cancel;
        node K = Terminate, task: old(10), cancel;
        node L = Terminate, task: old(11), cancel;
    }
    static TICKS: [AtomicUsize; 12] = [const { AtomicUsize::new(0) }; 12];
    async fn old(index: usize) -> ! {
        loop {
            TICKS[index].fetch_add(1, Relaxed);
            Timer::after_secs(1).await;
        }
    }
    for cycle in 1..=2 {
        started(sim, &GRAPH).await.try_teardown().await.unwrap();
        sim.advance(Duration::from_secs(60)).await;
        assert_eq!(
            TICKS.each_ref().map(|ticks| ticks.load(Relaxed)),
            [cycle; 12]
        );
    }
}
