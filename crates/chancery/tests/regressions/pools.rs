use chancery::{DeferredShrink, Supervisor, TaskNode, WorkQueue, supervisor_graph};
use chancery_sim::Sim;
use embassy_time::Duration;

use crate::support::serve;

#[chancery_sim::test]
async fn a_held_pool_with_a_backlog_sets_no_timer(sim: Sim) {
    supervisor_graph! {
        node NET = Terminate, task: serve;
        pool CREW = [Terminate, OnDemand], deps: [NET], task: work,
            policy: DeferredShrink::new(Duration::from_secs(1)), min: 1, max: 2;
    }
    static JOBS: WorkQueue<(), 4> = WorkQueue::new(&CREW);
    async fn work(node: &'static TaskNode) {
        while JOBS.receive(node).await.is_some() {}
    }

    let supervisor = Supervisor::new(&GRAPH);
    sim.spawn(async move { supervisor.run(sim.spawner()).await });
    sim.settle().await;
    CREW[0].mark_busy();
    sim.settle().await;
    supervisor.stop_node(&NET).await;
    JOBS.try_send(()).unwrap();

    sim.advance(Duration::from_secs(60)).await;
    assert_eq!(sim.next_deadline(), None);
}

#[chancery_sim::test]
async fn start_does_not_wait_for_a_member_that_the_pool_has_added(sim: Sim) {
    supervisor_graph! {
        node SLOW = Terminate, task: boot(2), reports_ready;
        pool CREW = [OnDemand], task: boot(10), reports_ready,
            policy: DeferredShrink::new(Duration::from_secs(1)), min: 0, max: 1;
    }
    static JOBS: WorkQueue<(), 4> = WorkQueue::new(&CREW);
    async fn boot(node: &'static TaskNode, seconds: u64) {
        embassy_time::Timer::after_secs(seconds).await;
        node.set_ready();
        node.wait_shutdown().await;
    }

    let supervisor = Supervisor::new(&GRAPH);
    JOBS.try_send(()).unwrap();
    sim.spawn(supervisor.run_pools(sim.spawner()));
    supervisor.start(sim.spawner()).await.unwrap();
    assert_eq!(embassy_time::Instant::now().as_secs(), 2);
}
