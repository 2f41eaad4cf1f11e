//! Naming the node that holds an executor up.

use chancery::trace::{blocking_node, current_task, stalled_task};
use chancery::{Supervisor, TaskNode, supervisor_graph};
use chancery_sim::{Sim, burn};
use embassy_time::{Duration, Timer};

use crate::{millis, ticks};

supervisor_graph! {
    executor TIER;
    node POLITE = Terminate, task: block(1, 1);
    node HOG = Terminate, task: block(100, 50);
    node URGENT = OnDemand, executor: TIER, task: block(110, 60);
}

async fn block(node: &'static TaskNode, after: u64, length: u64) {
    Timer::after_millis(after).await;
    burn(millis(length));
    node.wait_shutdown().await;
}

async fn start(sim: Sim) -> u32 {
    Supervisor::new(&GRAPH).start(sim.spawner()).await.unwrap();
    sim.spawner().executor_id() as u32
}

#[chancery_sim::test]
async fn a_node_that_blocks_is_named_while_it_does(sim: Sim) {
    let main = start(sim).await;
    let watcher = sim.tier(2).spawn(async move {
        Timer::after_millis(140).await;
        assert_eq!(current_task(main), Some((&HOG, ticks(40))));
        assert_eq!(stalled_task(main, ticks(40)), Some((&HOG, ticks(40))));
        assert_eq!(stalled_task(main, ticks(40) + 1), None);
        assert_eq!(blocking_node(Duration::MAX), None);
        blocking_node(millis(20)).unwrap()
    });
    let stall = watcher.await;
    assert_eq!((stall.node, stall.executor), (&HOG, main));
    assert_eq!(stall.duration, millis(40));
    assert_eq!((current_task(main), blocking_node(millis(0))), (None, None));
}

#[chancery_sim::test]
async fn a_node_that_has_blocked_is_named_afterwards(sim: Sim) {
    start(sim).await;
    sim.advance(millis(1000)).await;
    assert_eq!(POLITE.max_poll_ticks(), ticks(1));
    assert_eq!(HOG.max_poll_ticks(), ticks(50));
}

#[chancery_sim::test]
async fn a_node_that_is_merely_preempted_is_not_the_one_named(sim: Sim) {
    TIER.set(sim.tier(1).spawner());
    start(sim).await;
    let supervisor = Supervisor::new(&GRAPH);
    supervisor.start_node(&URGENT, sim.spawner()).await.unwrap();
    let watcher = sim.tier(2).spawn(async {
        Timer::after_millis(160).await;
        blocking_node(millis(20)).unwrap().node
    });
    assert_eq!(watcher.await, &URGENT);
}

#[cfg(feature = "trace-nested")]
#[chancery_sim::test]
async fn time_lost_to_a_higher_tier_does_not_make_a_node_a_blocker(sim: Sim) {
    TIER.set(sim.tier(1).spawner());
    let main = start(sim).await;
    let supervisor = Supervisor::new(&GRAPH);
    supervisor.start_node(&URGENT, sim.spawner()).await.unwrap();
    let watcher = sim.tier(2).spawn(async move {
        // `HOG` has had 10 ms, and the tier 15.
        Timer::after_millis(125).await;
        assert_eq!(blocking_node(millis(20)), None);
        // The tier has returned, and `HOG` has had 15 ms.
        Timer::after_millis(50).await;
        assert_eq!(blocking_node(millis(20)), None);
        assert_eq!(current_task(main), Some((&HOG, ticks(75))));
    });
    watcher.await;
}
