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
