//! Nodes' names in embassy's task metadata. This file defines none of embassy's trace hooks.

use std::sync::Mutex;

use chancery::{DeferredShrink, Supervisor, TaskNode, supervisor_graph};
use chancery_sim::Sim;
use embassy_executor::Metadata;
use embassy_time::Duration;

supervisor_graph! {
    executor TIER;
    node USB_NET = Terminate, task: work;
    node APP = Terminate, deps: [USB_NET], executor: TIER, spawn: task;
    pool HTTP = [Terminate, Terminate], deps: [APP], task: work,
        policy: DeferredShrink::new(Duration::from_secs(1)), min: 2, max: 2;
    node FOREIGN = OnDemand;
}

static NAMED: Mutex<Vec<&str>> = Mutex::new(Vec::new());

async fn work(node: &'static TaskNode) {
    assert_eq!(Metadata::for_current_task().await.name(), Some(node.name));
    NAMED.lock().unwrap().push(node.name);
    node.wait_shutdown().await;
    node.ack_dropped();
}

#[embassy_executor::task]
async fn task(node: &'static TaskNode) {
    work(node).await;
}

async fn start(sim: Sim) {
    TIER.set(sim.tier(1).spawner());
    Supervisor::new(&GRAPH).start(sim.spawner()).await.unwrap();
}

fn sorted(names: &Mutex<Vec<&'static str>>) -> String {
    let mut names = std::mem::take(&mut *names.lock().unwrap());
    names.sort_unstable();
    names.join(" ")
}

#[chancery_sim::test]
async fn every_task_of_the_graph_has_its_nodes_name_in_every_run(sim: Sim) {
    for _ in 0..2 {
        start(sim).await;
        assert_eq!(sorted(&NAMED), "app http0 http1 usb-net");
        Supervisor::new(&GRAPH).teardown().await;
    }
}

#[chancery_sim::test]
async fn the_application_can_stamp_a_task_of_its_own(sim: Sim) {
    let token = task(&FOREIGN).unwrap();
    FOREIGN.stamp_name(&token);
    sim.spawner().spawn(token);
    sim.settle().await;
    assert_eq!(sorted(&NAMED), "foreign");
}

#[cfg(feature = "rtos-trace")]
mod beside_rtos_trace {
    use rtos_trace::{RtosTrace, TaskInfo};

    use super::*;

    static ANNOUNCED: Mutex<Vec<&str>> = Mutex::new(Vec::new());

    struct Recorder;

    rtos_trace::global_trace! { Recorder }

    impl RtosTrace for Recorder {
        fn task_send_info(_id: u32, info: TaskInfo) {
            ANNOUNCED.lock().unwrap().push(info.name);
        }

        fn start() {}
        fn stop() {}
        fn task_new(_id: u32) {}
        fn task_new_stackless(_id: u32, _name: &'static str, _priority: u32) {}
        fn task_terminate(_id: u32) {}
        fn task_exec_begin(_id: u32) {}
        fn task_exec_end() {}
        fn task_ready_begin(_id: u32) {}
        fn task_ready_end(_id: u32) {}
        fn system_idle() {}
        fn isr_enter() {}
        fn isr_exit() {}
        fn isr_exit_to_scheduler() {}
        fn name_marker(_id: u32, _name: &'static str) {}
        fn marker(_id: u32) {}
        fn marker_begin(_id: u32) {}
        fn marker_end(_id: u32) {}
    }

    #[chancery_sim::test]
    async fn the_recorder_is_told_each_name_at_its_spawn(sim: Sim) {
        ANNOUNCED.lock().unwrap().clear();
        start(sim).await;
        // The reconciler, and the task that follows a `spawn:` task onto its executor.
        assert_eq!(
            sorted(&ANNOUNCED),
            "app chancery chancery http0 http1 usb-net"
        );
    }
}
