//! Tasks that wait for another node to come up, go down or be asked to stop.

use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::task::{Context, Wake, Waker};

use embassy_futures::poll_once;

use crate::support::*;

#[chancery_sim::test]
async fn wait_down_outlasts_a_slow_stop(sim: Sim) {
    supervisor_graph! { node APP = Terminate, task: slow_to_stop(50); }
    sim.spawn(started(sim, &GRAPH).await.teardown());
    APP.wait_down().await;
    assert_eq!(now_ms(), 50);
}

#[chancery_sim::test]
async fn a_node_is_up_while_it_bows_out_and_after(sim: Sim) {
    supervisor_graph! { node SETUP = Terminate, task: bows_out(50); }
    run(sim, &GRAPH);
    for millis in [10, 60] {
        until(sim, millis).await;
        assert!(poll_once(SETUP.wait_up()).is_ready(), "at {millis} ms");
    }
}

#[chancery_sim::test]
async fn a_helper_hears_of_a_stop_that_is_over_however_many_came_before(sim: Sim) {
    supervisor_graph! { node APP = Terminate, task: serve; }
    let supervisor = started(sim, &GRAPH).await;
    for stops in 0..300 {
        let mut shutdown = pin!(APP.wait_shutdown());
        assert!(poll_once(&mut shutdown).is_pending());
        supervisor.restart(&APP).await;
        assert!(poll_once(&mut shutdown).is_ready(), "after {stops} stops");
    }
}

#[chancery_sim::test]
async fn waiters_with_foreign_wakers_hear_of_a_stop_though_the_seats_are_full(sim: Sim) {
    supervisor_graph! { node APP = Terminate, task: serve; }
    struct Woken(AtomicBool);
    impl Wake for Woken {
        fn wake(self: Arc<Self>) {
            self.0.store(true, Relaxed);
        }
    }
    let supervisor = started(sim, &GRAPH).await;
    let waiters: Vec<Arc<Woken>> = (0..3 * chancery::SHARED_SEATS)
        .map(|_| Arc::new(Woken(AtomicBool::new(false))))
        .collect();
    for waiter in &waiters {
        let waker = Waker::from(waiter.clone());
        let shutdown = pin!(APP.wait_shutdown()).poll(&mut Context::from_waker(&waker));
        assert!(shutdown.is_pending());
    }
    supervisor.teardown().await;
    assert!(waiters.iter().all(|waiter| waiter.0.load(Relaxed)));
}

#[chancery_sim::test]
async fn wait_down_does_not_end_when_a_starting_node_comes_up(sim: Sim) {
    supervisor_graph! { node APP = Terminate, task: ready_after(50), reports_ready; }
    run(sim, &GRAPH);
    until(sim, 10).await;
    let down = sim.spawn(APP.wait_down());
    until(sim, 100).await;
    assert!(APP.is_running() && !down.is_finished());
}

#[chancery_sim::test]
async fn a_crowd_in_acquire_is_not_polled_while_the_node_starts(sim: Sim) {
    supervisor_graph! { node RADIO = OnDemand, task: ready_after(500), reports_ready; }
    started(sim, &GRAPH).await;
    let crowd: Vec<_> = (0..3 * chancery::SHARED_SEATS)
        .map(|_| sim.spawn(RADIO.acquire()))
        .collect();
    until(sim, 50).await;
    let before: u64 = sim.polls();
    until(sim, 499).await;
    assert_eq!(sim.polls(), before);
    until(sim, 500).await;
    assert!(crowd.iter().all(|task| task.is_finished()));
}

#[chancery_sim::test]
async fn two_calls_that_find_the_engine_busy_are_both_woken(sim: Sim) {
    supervisor_graph! {
        on_event: dawdle;
        node SLOW = Terminate, task: serve, disabled;
        node A = Terminate, task: serve;
        node B = Terminate, task: serve;
    }
    fn dawdle(event: chancery::Event) {
        if event.node == &SLOW {
            chancery_sim::burn(millis(10));
        }
    }
    let supervisor = started(sim, &GRAPH).await;
    for node in [&A, &B] {
        sim.tier(1).spawn(async move {
            Timer::after_millis(5).await;
            supervisor.stop_node(node).await;
        });
    }
    SLOW.set_disabled(false);
    until(sim, 100).await;
    assert_eq!(running([&SLOW, &A, &B]), "slow");
}
