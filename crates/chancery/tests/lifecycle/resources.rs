//! Lent, consumed, shared and local resources that the application provides.

use std::cell::Cell;
use std::rc::Rc;

use chancery::ResourceGate;
use embassy_executor::SpawnError;

use crate::support::*;

async fn increment(node: &'static TaskNode, value: &mut Tracked) {
    value.0 += 1;
    node.wait_shutdown().await;
}

mod lent {
    use super::*;

    supervisor_graph! { node APP = Terminate, task: increment, resources: [UART: Tracked]; }

    #[chancery_sim::test]
    async fn each_run_gets_the_same_value_and_it_is_back_when_the_stop_returns(sim: Sim) {
        UART.provide(Tracked(0));
        let supervisor = Supervisor::new(&GRAPH);
        for _ in 0..3 {
            supervisor.start(sim.spawner()).await.unwrap();
            assert!(!UART.is_filled());
            supervisor.teardown().await;
            assert!(UART.is_filled());
        }
        assert_eq!(journal(), NOTHING);
        assert_eq!(UART.take().unwrap().0, 3);
    }

    #[chancery_sim::test]
    async fn a_newer_value_wins_over_a_returning_loan(sim: Sim) {
        UART.provide(Tracked(10));
        let supervisor = Supervisor::new(&GRAPH);
        supervisor.start(sim.spawner()).await.unwrap();
        UART.provide(Tracked(20));
        supervisor.teardown().await;
        assert_eq!(journal(), ["drop 11"]);
        assert_eq!(UART.take().unwrap().0, 20);
    }

    #[chancery_sim::test]
    async fn a_displaced_value_is_dropped_outside_the_critical_section(_sim: Sim) {
        UART.provide(Tracked(1));
        UART.provide(Tracked(2));
        UART.restore(Tracked(3));
        assert_eq!(journal(), ["drop 1", "drop 3"]);
    }

    #[chancery_sim::test]
    async fn a_value_from_an_interrupt_starts_the_waiting_node_at_once(sim: Sim) {
        let start = sim.spawn(Supervisor::new(&GRAPH).try_start(sim.spawner()));
        sim.advance(millis(40)).await;
        sim.interrupt(|| UART.provide(Tracked(0)));
        assert_eq!((start.await, now_ms()), (Ok(()), 40));
        assert_idle(sim).await;
    }

    #[chancery_sim::test]
    async fn the_application_may_borrow_the_value_during_sleep(sim: Sim) {
        UART.provide(Tracked(0));
        let supervisor = Supervisor::new(&GRAPH);
        supervisor.start(sim.spawner()).await.unwrap();
        supervisor.teardown().await;
        let uart: Tracked = UART.take().unwrap();
        let start = sim.spawn(supervisor.try_start(sim.spawner()));
        sim.advance(millis(40)).await;
        UART.restore(uart);
        assert_eq!((start.await, now_ms()), (Ok(()), 40));
    }
}

#[chancery_sim::test]
async fn a_start_that_failed_on_an_empty_slot_loses_nothing_and_doubles_nothing(sim: Sim) {
    supervisor_graph! {
        node BUS = Terminate, task: serve;
        node NET = Terminate, deps: [BUS], task: net(4),
            resources: [LENT: Tracked, EATEN: consume Tracked, LATE: shared u32];
        node APP = Terminate, deps: [NET], task: serve;
    }
    async fn net(node: &'static TaskNode, lent: &mut Tracked, eaten: Tracked, late: u32, n: u32) {
        note(format!("{} {} {late} {n}", lent.0, eaten.0));
        node.wait_shutdown().await;
    }
    LENT.provide(Tracked(1));
    EATEN.provide(Tracked(2));
    let supervisor = Supervisor::new(&GRAPH);
    let result = supervisor.start(sim.spawner()).await;
    assert!(matches!(result, Err(SpawnError::Busy)));
    assert_eq!(NET.status().last_fault, Some(Cause::SlotEmpty("late")));
    LATE.provide(3);
    supervisor.start(sim.spawner()).await.unwrap();
    assert_eq!(journal(), ["+bus", "1 2 3 4", "+app"]);
}

#[chancery_sim::test]
async fn a_slot_emptied_just_before_the_first_poll_loses_no_other_value(sim: Sim) {
    supervisor_graph! {
        executor OTHER;
        node APP = Terminate, executor: OTHER, task: app,
            resources: [EATEN: consume Tracked, LENT: Tracked, STOLEN: u8];
    }
    async fn app(node: &'static TaskNode, _: Tracked, _: &mut Tracked, _: &mut u8) {
        serve(node).await;
    }
    OTHER.set(sim.core().spawner());
    EATEN.provide(Tracked(1));
    LENT.provide(Tracked(2));
    STOLEN.provide(3);
    sim.core().spawn(async {
        chancery_sim::burn(millis(10));
        STOLEN.take()
    });
    embassy_time::Timer::after_millis(1).await;
    let result = Supervisor::new(&GRAPH).try_start(sim.spawner()).await;
    assert_eq!(result, fault(&APP, Cause::SlotEmpty("stolen")));
    assert!(EATEN.is_filled() && LENT.is_filled());
    assert_eq!(journal(), NOTHING);
}

#[chancery_sim::test]
async fn a_consumed_value_is_dropped_with_its_run_and_must_be_provided_again(sim: Sim) {
    supervisor_graph! { node APP = Terminate, task: hold, resources: [RADIO: consume Tracked]; }
    RADIO.provide(Tracked(1));
    let supervisor = Supervisor::new(&GRAPH);
    supervisor.start(sim.spawner()).await.unwrap();
    supervisor.teardown().await;
    assert_eq!(journal(), ["+app", "-app", "drop 1"]);
    let result = supervisor.try_respawn_terminate(sim.spawner()).await;
    assert_eq!(result, fault(&APP, Cause::SlotEmpty("radio")));
    RADIO.provide(Tracked(2));
    supervisor.respawn_terminate(sim.spawner()).await.unwrap();
    assert_eq!(journal(), ["+app"]);
}

#[chancery_sim::test]
async fn a_shared_value_from_the_application_reaches_everyone_and_stays(sim: Sim) {
    supervisor_graph! {
        node A = Terminate, task: consume_number, resources: [BUS: shared u32];
        node B = Terminate, deps: [A], task: consume_number, resources: [BUS: shared u32];
    }
    BUS.provide(5);
    let supervisor = Supervisor::new(&GRAPH);
    for _ in 0..2 {
        supervisor.start(sim.spawner()).await.unwrap();
        supervisor.teardown().await;
        assert_eq!(journal(), ["a got 5", "b got 5"]);
    }
}

#[chancery_sim::test]
async fn a_loan_comes_back_however_the_run_ends(sim: Sim) {
    supervisor_graph! {
        node KILLED = Terminate, task: hang, resources: [FIRST: Tracked], kill;
        node FAILED = Terminate, task: fail, resources: [SECOND: Tracked], optional;
        node ABORTED = Terminate, task: hang, resources: [THIRD: Tracked], reports_ready;
    }
    async fn hang(_: &'static TaskNode, _: &mut Tracked) {
        std::future::pending::<()>().await;
    }
    async fn fail(_: &'static TaskNode, _: &mut Tracked) -> Result<(), ()> {
        Err(())
    }
    let slots = [&FIRST, &SECOND, &THIRD];
    slots.iter().for_each(|slot| slot.provide(Tracked(0)));
    let supervisor = Supervisor::new(&GRAPH);
    sim.spawn(supervisor.start(sim.spawner()));
    sim.advance(millis(10)).await;
    assert_eq!(slots.map(|slot| slot.is_filled()), [false, true, false]);
    supervisor.teardown().await;
    assert_eq!(slots.map(|slot| slot.is_filled()), [true; 3]);
    assert_eq!(journal(), NOTHING);
}

#[chancery_sim::test]
async fn a_paused_worker_keeps_its_loan(sim: Sim) {
    supervisor_graph! { node RADIO = Pause, task: radio, resources: [SPI: Tracked]; }
    async fn radio(node: &'static TaskNode, _: &mut Tracked) {
        pausing(node).await;
    }
    SPI.provide(Tracked(0));
    let supervisor = Supervisor::new(&GRAPH);
    supervisor.start(sim.spawner()).await.unwrap();
    supervisor.teardown().await;
    assert!(!SPI.is_filled());
    assert_eq!(supervisor.try_start(sim.spawner()).await, Ok(()));
    assert_eq!(journal(), ["+radio", "|radio", ">radio"]);
}

#[chancery_sim::test]
async fn local_slots_of_every_kind_carry_values_that_are_not_send(sim: Sim) {
    type Counter = Cell<u32>;
    supervisor_graph! {
        node APP = Terminate, task: app, resources: [
            LENT: local Rc<Counter>,
            EATEN: consume local Rc<Counter>,
            COPIED: local shared &'static Counter,
        ];
    }
    async fn app(node: &TaskNode, lent: &mut Rc<Counter>, eaten: Rc<Counter>, copied: &Counter) {
        copied.set(lent.get() + eaten.get());
        node.wait_shutdown().await;
    }
    let counter: Rc<Counter> = Rc::new(Cell::new(21));
    LENT.provide(counter.clone());
    EATEN.provide(counter.clone());
    COPIED.provide(Box::leak(Box::default()));
    let supervisor = Supervisor::new(&GRAPH);
    supervisor.start(sim.spawner()).await.unwrap();
    supervisor.teardown().await;
    assert_eq!(COPIED.get().unwrap().get(), 42);
    assert_eq!(Rc::strong_count(&counter), 2);
    assert!(LENT.is_filled() && !EATEN.is_filled());
}
