//! A provider that ends early, late, or before it has begun.

use chancery_sim::burn;

use crate::support::*;

#[chancery_sim::test]
async fn a_provider_that_finishes_after_its_value_was_consumed_has_not_failed(sim: Sim) {
    supervisor_graph! {
        node MAKER = Terminate, task: maker, provides: [PART];
        node USER = Terminate, task: hold, resources: [PART: consume u8];
    }
    async fn maker(_: Node) {
        PART.provide(1);
        Timer::after_millis(10).await;
    }
    started(sim, &GRAPH).await;
    until(sim, 20).await;
    assert_eq!(
        (MAKER.status().state, USER.is_running()),
        (State::Finished, true)
    );
}

#[chancery_sim::test]
async fn a_provider_that_has_not_begun_is_stopped_without_its_busy_core(sim: Sim) {
    supervisor_graph! {
        executor FAR;
        node NET = Terminate, executor: FAR, task: provider(&STACK, 0, &[]), provides: [STACK];
        node APP = Terminate, task: hold, resources: [STACK: shared usize];
    }
    let far = sim.core();
    FAR.set(far.spawner());
    far.spawn(async { burn(seconds(5)) });
    Timer::at(Instant::from_millis(1)).await;
    let supervisor = Supervisor::new(&GRAPH);
    sim.spawn(supervisor.try_start(sim.spawner()));
    Timer::at(Instant::from_millis(10)).await;
    assert_eq!((supervisor.try_teardown().await, now_ms()), (Ok(()), 10));
    Timer::at(Instant::from_millis(6000)).await;
    assert_eq!(journal(), NOTHING);
}

#[chancery_sim::test]
async fn a_paused_provider_that_returns_leaves_its_slot_empty(sim: Sim) {
    supervisor_graph! {
        node NET = Pause, task: net, provides: [STACK];
        node APP = Terminate, task: hold, resources: [STACK: shared u8];
    }
    async fn net(node: Node) {
        STACK.provide(1);
        node.wait_shutdown().await;
        bows_out(node, 50).await;
    }
    started(sim, &GRAPH).await.teardown().await;
    assert_eq!(STACK.get(), Some(1));
    until(sim, 50).await;
    assert_eq!(STACK.get(), None);
}

#[chancery_sim::test]
async fn a_provider_that_returns_is_blamed_for_the_slot_that_it_left_empty(sim: Sim) {
    supervisor_graph! {
        node NET = Terminate, task: net, provides: [STACK, CLOCK];
        node APP = Terminate, task: hold, resources: [STACK: shared u8];
        node LOG = Terminate, task: hold, resources: [CLOCK: shared u8];
    }
    async fn net(_: Node) {
        STACK.provide(1);
    }
    let outcome = Supervisor::new(&GRAPH).try_start(sim.spawner()).await;
    assert_eq!(outcome, fault(&NET, Cause::NotProvided("clock")));
}

#[chancery_sim::test]
async fn an_error_from_a_provider_that_was_asked_to_stop_is_recorded(sim: Sim) {
    supervisor_graph! {
        node NET = Terminate, task: net, provides: [STACK];
        node APP = Terminate, task: hold, resources: [STACK: shared u8];
    }
    async fn net(node: Node) -> Result<(), u8> {
        STACK.provide(1);
        node.wait_shutdown().await;
        Err(BROKEN)
    }
    assert_eq!(started(sim, &GRAPH).await.try_teardown().await, Ok(()));
    assert_eq!(NET.status().last_fault, Some(Cause::Error(BROKEN)));
}

mod stuck {
    use crate::support::*;

    supervisor_graph! {
        node NET = Terminate, task: net, provides: [STACK];
        node APP = Terminate, task: hold, resources: [STACK: shared u8];
    }

    async fn net(node: Node) {
        STACK.provide(1);
        slow_to_stop(node, 3000).await;
    }

    #[chancery_sim::test]
    async fn a_stuck_provider_that_ends_late_leaves_its_slot_empty(sim: Sim) {
        let supervisor = started(sim, &GRAPH).await;
        let outcome = supervisor.try_stop_node(&NET).await;
        assert_eq!(outcome, fault(&NET, Cause::AckTimeout));
        until(sim, 3000).await;
        assert_eq!((NET.status().state, STACK.get()), (State::Stopped, None));
    }

    #[chancery_sim::test]
    async fn a_stuck_provider_that_is_wanted_again_runs_afresh_once_it_ends(sim: Sim) {
        let supervisor = started(sim, &GRAPH).await;
        supervisor.try_teardown().await.unwrap_err();
        supervisor.try_start(sim.spawner()).await.unwrap_err();
        until(sim, 3000).await;
        assert_eq!(beginnings(&NET), [0, 3000]);
    }
}
