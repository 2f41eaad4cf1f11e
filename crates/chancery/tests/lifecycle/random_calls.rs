//! Seeded calls from three executors at once, while each worker checks the order for itself.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use embassy_time::with_timeout;

use crate::support::*;

supervisor_graph! {
    executor FAST;
    executor OTHER;
    node ROOT = Terminate, task: checked(0, 2);
    node LEFT = Pause, deps: [ROOT], executor: FAST, task: checked_pausing(1);
    node RIGHT = OnDemand, deps: [ROOT], executor: OTHER, task: checked(2, 3);
    node JOIN = Terminate, deps: [LEFT, RIGHT], executor: OTHER, task: checked(3, 0);
    node TIP = Terminate, deps: [JOIN], executor: FAST, task: checked(4, 1);
    node SIDE = Terminate, deps: [RIGHT], task: checked(5, 0);
}

static ACTIVE: [AtomicBool; 6] = [const { AtomicBool::new(false) }; 6];

fn set_active(index: usize, active: bool) {
    assert_ne!(ACTIVE[index].swap(active, Relaxed), active, "doubled");
    for (dependent, dependencies) in GRAPH.deps.iter().enumerate() {
        for &dependency in *dependencies {
            let orphaned: bool =
                ACTIVE[dependent].load(Relaxed) && !ACTIVE[usize::from(dependency)].load(Relaxed);
            assert!(!orphaned, "{dependent} runs without {dependency}");
        }
    }
}

async fn checked(node: &'static TaskNode, index: usize, stop_millis: u64) {
    set_active(index, true);
    node.wait_shutdown().await;
    if stop_millis > 0 {
        Timer::after_millis(stop_millis).await;
    }
    set_active(index, false);
}

async fn checked_pausing(node: &'static TaskNode, index: usize) {
    loop {
        checked(node, index, 1).await;
        node.ack_dropped();
        node.wait_resume().await;
    }
}

async fn make_calls(sim: Sim, seed: u64) {
    let supervisor = Supervisor::new(&GRAPH);
    let mut dice = fastrand::Rng::with_seed(seed);
    for _ in 0..8 {
        let node: &'static TaskNode = GRAPH.nodes[dice.usize(..6)].unwrap();
        let (choice, patience): (u8, u64) = (dice.u8(..8), dice.u64(..12));
        let call = async {
            match choice {
                0 => return supervisor.try_start(sim.spawner()).await,
                1 => return supervisor.try_teardown().await,
                2 => return supervisor.try_respawn_terminate(sim.spawner()).await,
                3 => return supervisor.try_stop_node(node).await,
                4 => return supervisor.try_start_node(node, sim.spawner()).await,
                5 => supervisor.restart(node).await,
                6 => supervisor.resume_pausable(),
                _ => node.set_disabled(patience % 2 == 0),
            }
            Ok::<(), Fault>(())
        };
        if let Ok(Err(fault)) = with_timeout(millis(patience), call).await {
            let gave_way: bool = matches!(
                fault.cause,
                Cause::Overtaken | Cause::Disabled | Cause::Stopped | Cause::DependencyDown(_)
            );
            assert!(gave_way, "call {choice}: {fault}");
        }
        Timer::after_millis(dice.u64(..3)).await;
    }
}

#[chancery_sim::test]
async fn any_mix_of_calls_keeps_the_order_and_the_last_one_wins(sim: Sim) {
    FAST.set(sim.tier(1).spawner());
    OTHER.set(sim.core().spawner());
    let supervisor = Supervisor::new(&GRAPH);
    supervisor.attach(sim.spawner());
    for seed in 0..400 {
        sim.shuffle(seed);
        let callers = [
            sim.spawn(make_calls(sim, 3 * seed)),
            sim.tier(2).spawn(make_calls(sim, 3 * seed + 1)),
            sim.core().spawn(make_calls(sim, 3 * seed + 2)),
        ];
        for caller in callers {
            caller.await;
        }
        GRAPH.iter().for_each(|node| node.set_disabled(false));
        let awake: bool = seed % 2 == 0;
        let last = match awake {
            true => supervisor.try_start(sim.spawner()).await,
            false => supervisor.try_teardown().await,
        };
        assert_eq!(last, Ok(()));
        for (node, active) in GRAPH.iter().zip(&ACTIVE) {
            let seen = (node.is_running(), active.load(Relaxed));
            assert_eq!(seen, (awake, awake), "{}: {}", node.name, node.status());
            assert_eq!(node.status().last_fault, None);
        }
        sim.advance(millis(20)).await;
        assert_eq!(sim.next_deadline(), None);
    }
}
