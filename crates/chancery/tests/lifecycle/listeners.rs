//! Waiting for a node's shutdown from more than one place.

use std::pin::pin;
use std::sync::Arc;
use std::task::{Context, Wake, Waker};

use chancery::SHARED_SEATS;
use embassy_futures::join::join;
use embassy_futures::select::select;

use crate::support::*;

supervisor_graph! {
    node WORKER = Terminate, task: listen_twice;
    node TASK = Terminate, spawn: by_hand;
}

async fn listen_twice(node: &'static TaskNode) {
    join(node.wait_shutdown(), node.wait_shutdown()).await;
}

#[embassy_executor::task]
async fn by_hand(node: &'static TaskNode) {
    listen_twice(node).await;
    node.ack_dropped();
}

async fn started(sim: Sim) -> Supervisor<2> {
    let supervisor = Supervisor::new(&GRAPH);
    supervisor.start(sim.spawner()).await.unwrap();
    sim.settle().await;
    supervisor
}

struct NotingWaker;

impl Wake for NotingWaker {
    fn wake(self: Arc<Self>) {
        note("woken");
    }
}

impl Drop for NotingWaker {
    fn drop(&mut self) {
        assert!(!chancery_sim::in_critical_section());
    }
}

#[chancery_sim::test]
async fn two_futures_in_one_task_both_wake(sim: Sim) {
    let supervisor = started(sim).await;
    assert_idle(sim).await;
    assert_eq!(supervisor.try_teardown().await, Ok(()));
}

#[chancery_sim::test]
async fn other_tasks_all_wake_and_are_not_polled_meanwhile(sim: Sim) {
    let supervisor = started(sim).await;
    let listeners = [&WORKER, &WORKER, &TASK, &TASK].map(|node| sim.spawn(node.wait_shutdown()));
    assert_idle(sim).await;
    assert!(listeners.iter().all(|task| task.polls() == 1));
    supervisor.teardown().await;
    sim.settle().await;
    assert!(listeners.iter().all(|task| task.is_finished()));
}

#[chancery_sim::test]
async fn more_listeners_than_seats_all_wake(sim: Sim) {
    let supervisor = started(sim).await;
    let listeners = [(); 3 * SHARED_SEATS].map(|()| sim.spawn(WORKER.wait_shutdown()));
    sim.advance(millis(1005)).await;
    assert!(!listeners.iter().any(|task| task.is_finished()));
    supervisor.restart(&WORKER).await;
    sim.advance(millis(10)).await;
    assert!(listeners.iter().all(|task| task.is_finished()));
    assert_idle(sim).await;
}

#[chancery_sim::test]
async fn listeners_that_have_gone_do_not_keep_their_seats(sim: Sim) {
    started(sim).await;
    for _ in 0..SHARED_SEATS {
        let glance = select(WORKER.wait_shutdown(), async {});
        assert!(sim.spawn(glance).await.is_second());
    }
    sim.spawn(WORKER.wait_shutdown());
    sim.advance(millis(1000)).await;
    assert_idle(sim).await;
}

#[chancery_sim::test]
async fn a_listener_on_a_busy_core_does_not_miss_a_brief_stop(sim: Sim) {
    let supervisor = started(sim).await;
    let listeners = [&WORKER, &TASK].map(|node| sim.core().spawn(node.wait_shutdown()));
    sim.settle().await;
    sim.core().spawn(async { chancery_sim::burn(millis(20)) });
    embassy_time::Timer::after_millis(1).await;
    supervisor.teardown().await;
    supervisor.start(sim.spawner()).await.unwrap();
    sim.advance(millis(20)).await;
    assert!(listeners.iter().all(|task| task.is_finished()));
}

#[chancery_sim::test]
async fn a_stop_of_another_node_does_not_end_the_wait(sim: Sim) {
    let supervisor = started(sim).await;
    let bystander = sim.spawn(WORKER.wait_shutdown());
    let concerned = sim.spawn(TASK.wait_shutdown());
    sim.settle().await;
    supervisor.stop_node(&TASK).await;
    assert_idle(sim).await;
    assert!(concerned.is_finished() && !bystander.is_finished());
}

#[chancery_sim::test]
async fn a_waker_that_is_not_embassys_is_woken(sim: Sim) {
    let supervisor = started(sim).await;
    for node in GRAPH.iter() {
        let waker = Waker::from(Arc::new(NotingWaker));
        let mut context = Context::from_waker(&waker);
        let mut shutdown = pin!(node.wait_shutdown());
        assert!(shutdown.as_mut().poll(&mut context).is_pending());
        supervisor.stop_node(node).await;
        assert_eq!(journal(), ["woken"]);
        assert!(shutdown.poll(&mut context).is_ready());
    }
}

#[chancery_sim::test]
async fn more_foreign_wakers_than_seats_are_all_woken(sim: Sim) {
    let supervisor = started(sim).await;
    let mut waits = [(); SHARED_SEATS + 1].map(|()| Box::pin(WORKER.wait_shutdown()));
    for wait in &mut waits {
        let waker = Waker::from(Arc::new(NotingWaker));
        let poll = wait.as_mut().poll(&mut Context::from_waker(&waker));
        assert!(poll.is_pending());
    }
    supervisor.stop_node(&WORKER).await;
    sim.advance(millis(10)).await;
    assert_eq!(journal().len(), waits.len());
}

#[chancery_sim::test]
async fn a_call_may_be_polled_with_a_waker_that_is_not_embassys(sim: Sim) {
    let supervisor = started(sim).await;
    let waker = Waker::from(Arc::new(NotingWaker));
    let mut context = Context::from_waker(&waker);
    let mut teardown = pin!(supervisor.try_teardown());
    assert!(teardown.as_mut().poll(&mut context).is_pending());
    sim.settle().await;
    assert_eq!(journal(), ["woken"]);
    assert_eq!(teardown.poll(&mut context), Ok(()).into());
}
