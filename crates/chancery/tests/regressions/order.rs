use std::sync::Mutex;

use chancery::{Event, State, Supervisor, TaskNode, supervisor_graph};
use chancery_sim::Sim;

use crate::support::{serve, stop_in_50_ms};

#[chancery_sim::test]
async fn a_spawned_task_begins_before_its_dependent_below_the_reconcilers_tier(sim: Sim) {
    supervisor_graph! {
        executor LOW;
        node BASE = Terminate, executor: LOW, spawn: base;
        node TOP = Terminate, deps: [BASE], executor: LOW, task: work;
    }
    static BEGUN: Mutex<Vec<&str>> = Mutex::new(Vec::new());
    #[embassy_executor::task]
    async fn base(node: &'static TaskNode) {
        work(node).await;
    }
    async fn work(node: &'static TaskNode) {
        BEGUN.lock().unwrap().push(node.name);
        node.wait_shutdown().await;
    }

    LOW.set(sim.spawner().make_send());
    let supervisor = Supervisor::new(&GRAPH);
    supervisor.start(sim.tier(1).local_spawner()).await.unwrap();
    assert_eq!(*BEGUN.lock().unwrap(), ["base", "top"]);
}

#[chancery_sim::test]
async fn a_spawned_pause_task_that_returns_instead_of_parking_runs_afresh(sim: Sim) {
    supervisor_graph! { node QUITTER = Pause, spawn: quit; }
    #[embassy_executor::task]
    async fn quit(node: &'static TaskNode) {
        node.wait_shutdown().await;
        node.ack_dropped();
    }

    let supervisor = Supervisor::new(&GRAPH);
    supervisor.start(sim.spawner()).await.unwrap();
    supervisor.teardown().await;
    assert_eq!(supervisor.try_start(sim.spawner()).await, Ok(()));
    assert!(QUITTER.is_running());
    assert_eq!(QUITTER.status().last_fault, None);
}

#[chancery_sim::test]
async fn a_worker_does_not_begin_without_its_dependency_while_a_follower_stops(sim: Sim) {
    supervisor_graph! {
        on_event: cut_in;
        executor LOW;
        node BUS = Terminate, task: serve;
        node LOG = OnDemand, deps: [BUS], executor: LOW, task: log;
        node APP = Terminate, deps: [BUS], after: [LOG], task: stop_in_50_ms;
    }
    static BEGUN: Mutex<bool> = Mutex::new(false);
    fn cut_in(event: Event) {
        if event.node == &LOG && event.state == State::Starting {
            BUS.clear_ready();
        }
    }
    async fn log(node: &'static TaskNode) {
        *BEGUN.lock().unwrap() = true;
        serve(node).await;
    }

    LOW.set(sim.spawner().make_send());
    let (supervisor, spawner) = (Supervisor::new(&GRAPH), sim.tier(1).local_spawner());
    supervisor.start(spawner).await.unwrap();
    assert!(supervisor.try_start_node(&LOG, spawner).await.is_err());
    assert!(!*BEGUN.lock().unwrap());
}

#[chancery_sim::test]
async fn the_applications_task_can_wait_for_each_of_its_turns(sim: Sim) {
    supervisor_graph! {
        node USB = Terminate, task: serve;
        node SHELL = Terminate, deps: [USB], reports_ready;
    }
    static TURNS: Mutex<u32> = Mutex::new(0);
    sim.spawn(async {
        loop {
            SHELL.wait_resume().await;
            assert!(USB.is_running());
            *TURNS.lock().unwrap() += 1;
            SHELL.set_ready();
            SHELL.wait_shutdown().await;
            SHELL.ack_dropped();
        }
    });
    sim.settle().await;

    let supervisor = Supervisor::new(&GRAPH);
    supervisor.try_start(sim.spawner()).await.unwrap();
    supervisor.try_restart(&USB).await.unwrap();
    supervisor.try_teardown().await.unwrap();
    supervisor.try_start(sim.spawner()).await.unwrap();
    assert_eq!(*TURNS.lock().unwrap(), 3);
}
