//! Nodes that are detached or spared while they or their neighbours start, stop or fail.

use std::sync::Mutex;

use chancery::{DeferredShrink, Event, Reason, State, Supervisor, TaskNode, supervisor_graph};
use chancery_sim::Sim;
use embassy_futures::select::select;
use embassy_time::{Duration, Timer};

use crate::support::{serve, sleep_after_10_ms, stop_in_50_ms};

async fn fail_after_10_ms(_: &'static TaskNode) -> Result<(), u8> {
    Timer::after_millis(10).await;
    Err(1)
}

async fn consume(node: &'static TaskNode, _handle: u32) {
    serve(node).await;
}

#[chancery_sim::test]
async fn no_consumer_keeps_the_handle_of_a_provider_that_is_detached_as_it_fails(sim: Sim) {
    supervisor_graph! {
        node MODEM = Terminate, task: modem, provides: [STACK], optional;
        node MQTT = Terminate, task: consume, resources: [STACK: shared u32];
        node REPORT = Terminate, deps: [MQTT], task: stop_in_50_ms;
    }
    async fn modem(node: &'static TaskNode) -> Result<(), u8> {
        STACK.provide(1);
        fail_after_10_ms(node).await
    }

    Supervisor::new(&GRAPH).start(sim.spawner()).await.unwrap();
    sim.advance(Duration::from_millis(20)).await;
    MODEM.set_detached(true);
    sim.advance(Duration::from_secs(1)).await;
    assert_eq!(
        [&MODEM, &MQTT, &REPORT].map(|node| node.status().state),
        [State::Failed, State::Stopped, State::Stopped]
    );
    assert!(!MODEM.is_detached());
}

#[chancery_sim::test]
#[should_panic(expected = "modem")]
async fn detaching_a_failing_node_does_not_hide_a_fatal_failure(sim: Sim) {
    supervisor_graph! {
        node MODEM = Terminate, task: fail_after_10_ms;
        node MQTT = Terminate, deps: [MODEM], task: serve;
        node REPORT = Terminate, deps: [MQTT], task: stop_in_50_ms;
    }

    Supervisor::new(&GRAPH).start(sim.spawner()).await.unwrap();
    sim.advance(Duration::from_millis(20)).await;
    MODEM.set_detached(true);
    sim.advance(Duration::from_secs(1)).await;
}

#[chancery_sim::test]
#[should_panic(expected = "modem")]
async fn detaching_a_failed_task_that_will_not_stop_does_not_hide_it(sim: Sim) {
    supervisor_graph! {
        node MODEM = Terminate, spawn: hang, reports_ready, start_timeout: 10ms, optional;
    }
    #[embassy_executor::task]
    async fn hang(node: &'static TaskNode) {
        node.wait_shutdown().await;
        node.set_detached(true);
        core::future::pending::<()>().await;
    }

    let supervisor = Supervisor::new(&GRAPH);
    select(supervisor.start(sim.spawner()), Timer::after_millis(5)).await;
    sim.advance(Duration::from_secs(10)).await;
}

#[chancery_sim::test]
async fn dependents_wait_until_a_detached_node_is_ready(sim: Sim) {
    supervisor_graph! {
        node CLOCK = Terminate, task: clock, reports_ready;
        node LOG = Terminate, deps: [CLOCK], task: serve;
    }
    async fn clock(node: &'static TaskNode) {
        node.set_detached(true);
        Timer::after_secs(60).await;
        node.set_ready();
        serve(node).await;
    }

    Supervisor::new(&GRAPH).start(sim.spawner()).await.unwrap();
    sim.advance(Duration::from_secs(59)).await;
    assert_eq!(LOG.status().reason, Some(Reason::WaitingFor(&CLOCK)));
    sim.advance(Duration::from_secs(2)).await;
    assert!(LOG.is_running());
    CLOCK.clear_ready();
    sim.settle().await;
    assert!(!LOG.is_running());
}

#[chancery_sim::test]
async fn a_consumer_does_not_time_out_while_a_detached_provider_builds(sim: Sim) {
    supervisor_graph! {
        node INIT = Terminate, task: init, provides: [BUS];
        node SENSOR = Terminate, task: consume, resources: [BUS: shared u32];
    }
    async fn init(node: &'static TaskNode) {
        node.set_detached(true);
        Timer::after_secs(1).await;
        BUS.provide(1);
    }

    Supervisor::new(&GRAPH).start(sim.spawner()).await.unwrap();
    sim.advance(Duration::from_secs(2)).await;
    assert!(SENSOR.is_running());
}

#[chancery_sim::test]
async fn no_consumer_begins_on_a_provider_that_detaches_itself_as_it_stops(sim: Sim) {
    supervisor_graph! {
        node MODEM = Terminate, task: modem, provides: [STACK];
        node MQTT = Terminate, task: consume, resources: [STACK: shared u32], optional;
    }
    async fn modem(node: &'static TaskNode) {
        STACK.provide(1);
        node.wait_shutdown().await;
        node.set_detached(true);
        Timer::after_millis(50).await;
    }

    let supervisor = Supervisor::new(&GRAPH);
    supervisor.start(sim.spawner()).await.unwrap();
    supervisor.stop_node(&MODEM).await;
    sim.advance(Duration::from_millis(10)).await;
    assert!(!MQTT.is_running());
    sim.advance(Duration::from_secs(1)).await;
    assert!(!MQTT.is_running());
}

#[chancery_sim::test]
async fn a_consumer_that_was_detached_as_it_began_does_not_resume_on_an_old_handle(sim: Sim) {
    supervisor_graph! {
        on_event: cut_in;
        executor LOW;
        node MODEM = Terminate, executor: LOW, task: modem, provides: [STACK];
        node MQTT = Pause, executor: LOW, task: mqtt, resources: [STACK: shared usize];
    }
    static HANDLES: Mutex<Vec<usize>> = Mutex::new(Vec::new());
    fn cut_in(event: Event) {
        if event.node == &MQTT && event.state == State::Starting && STACK.get() == Some(0) {
            MQTT.set_detached(true);
            MODEM.set_disabled(true);
        }
    }
    async fn modem(node: &'static TaskNode) {
        STACK.provide(HANDLES.lock().unwrap().len());
        stop_in_50_ms(node).await;
    }
    async fn mqtt(node: &'static TaskNode, stack: usize) {
        HANDLES.lock().unwrap().push(stack);
        node.set_detached(false);
        loop {
            node.wait_shutdown().await;
            Timer::after_millis(100).await;
            node.ack_dropped();
            node.wait_resume().await;
        }
    }

    LOW.set(sim.spawner().make_send());
    let supervisor = Supervisor::new(&GRAPH);
    supervisor.start(sim.tier(1).local_spawner()).await.unwrap();
    sim.advance(Duration::from_secs(1)).await;
    MODEM.set_disabled(false);
    sim.settle().await;
    assert_eq!(*HANDLES.lock().unwrap(), [0, 1]);
}

#[chancery_sim::test]
#[should_panic(expected = "modem")]
async fn a_failure_is_fatal_once_the_call_has_left_a_detached_node(sim: Sim) {
    supervisor_graph! { node MODEM = Terminate, task: modem, reports_ready; }
    async fn modem(node: &'static TaskNode) -> Result<(), u8> {
        node.set_detached(true);
        fail_after_10_ms(node).await
    }

    let supervisor = Supervisor::new(&GRAPH);
    supervisor.start_node(&MODEM, sim.spawner()).await.unwrap();
    sim.advance(Duration::from_secs(1)).await;
}

#[chancery_sim::test]
async fn a_call_answers_for_the_dependents_of_a_node_that_detaches_itself(sim: Sim) {
    supervisor_graph! {
        node SETUP = Terminate, task: setup, disabled;
        node APP = Terminate, deps: [SETUP], task: fail_after_10_ms, reports_ready;
    }
    async fn setup(node: &'static TaskNode) {
        node.set_detached(true);
    }

    let supervisor = Supervisor::new(&GRAPH);
    supervisor.start(sim.spawner()).await.unwrap();
    let result = supervisor.try_start_node(&SETUP, sim.spawner()).await;
    assert_eq!(result.unwrap_err().node, &APP);
}

#[chancery_sim::test]
async fn a_profile_answers_for_what_a_spared_node_needs(sim: Sim) {
    supervisor_graph! {
        node BUS = OnDemand, task: bus, reports_ready;
        node POWER = Terminate, deps: [BUS], task: sleep_after_10_ms(&GRAPH);
        profile QUIET = [POWER];
    }
    async fn bus(node: &'static TaskNode) -> Result<(), u8> {
        if POWER.is_running() {
            return fail_after_10_ms(node).await;
        }
        node.set_ready();
        serve(node).await;
        Ok(())
    }

    let supervisor = Supervisor::new(&GRAPH);
    supervisor.start(sim.spawner()).await.unwrap();
    sim.advance(Duration::from_secs(1)).await;
    assert_eq!(supervisor.try_enter(&QUIET).await.unwrap_err().node, &BUS);
}

#[chancery_sim::test]
async fn order_holds_through_a_node_that_is_detached_as_its_dependency_comes_up(sim: Sim) {
    supervisor_graph! {
        on_event: check;
        node BUS = Terminate, task: serve;
        node LINK = Terminate, deps: [BUS], task: link, reports_ready;
        node SETUP = Terminate, deps: [LINK], task: serve;
        node APP = Terminate, deps: [SETUP], task: serve;
    }
    fn check(event: Event) {
        if event.node == &LINK && event.state == State::Stopping {
            assert_eq!(APP.status().state, State::Stopped);
        }
    }
    async fn link(node: &'static TaskNode) {
        Timer::after_millis(1).await;
        SETUP.set_detached(true);
        BUS.set_detached(false);
        node.set_ready();
        serve(node).await;
    }

    BUS.set_detached(true);
    Supervisor::new(&GRAPH).start(sim.spawner()).await.unwrap();
    assert!(BUS.is_running() && APP.is_running());
}

#[chancery_sim::test]
async fn a_call_on_a_detached_node_succeeds_and_does_nothing(sim: Sim) {
    supervisor_graph! {
        node ON = Terminate, task: serve;
        node OFF = Terminate, task: serve, disabled;
    }

    let supervisor = Supervisor::new(&GRAPH);
    supervisor.start(sim.spawner()).await.unwrap();
    ON.set_detached(true);
    OFF.set_detached(true);
    supervisor.try_stop_node(&ON).await.unwrap();
    supervisor
        .try_start_node(&OFF, sim.spawner())
        .await
        .unwrap();
    assert!(ON.is_running() && OFF.is_disabled());
}

#[chancery_sim::test]
async fn a_follower_waits_for_a_node_that_comes_up_through_a_detached_one(sim: Sim) {
    supervisor_graph! {
        node BUS = Terminate, task: serve, reports_ready;
        node SETUP = Terminate, deps: [BUS], task: serve;
        node LOG = Terminate, deps: [SETUP], task: serve;
        node APP = Terminate, after: [LOG], task: serve;
    }

    SETUP.set_detached(true);
    sim.spawn(Supervisor::new(&GRAPH).start(sim.spawner()));
    sim.settle().await;
    assert!(!APP.is_running());
    BUS.set_ready();
    sim.settle().await;
    assert!(LOG.is_running() && APP.is_running());
}

#[chancery_sim::test]
async fn stopping_a_detached_spare_member_succeeds_and_does_nothing(sim: Sim) {
    supervisor_graph! {
        pool HTTP = [Terminate, OnDemand], task: serve,
            policy: DeferredShrink::new(Duration::from_secs(1)), min: 1, max: 2;
    }

    let supervisor = Supervisor::new(&GRAPH);
    supervisor
        .start_node(&HTTP[1], sim.spawner())
        .await
        .unwrap();
    HTTP[1].set_detached(true);
    assert_eq!(supervisor.try_stop_node(&HTTP[1]).await, Ok(()));
    assert!(HTTP[1].is_running());
}
