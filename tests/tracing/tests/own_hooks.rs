//! With plain `trace`, the application defines embassy's hooks and forwards to the recorders.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use chancery::{Supervisor, TaskNode, supervisor_graph, trace};
use chancery_sim::{Sim, burn};
use embassy_time::Duration;

static SPAWNS: AtomicU32 = AtomicU32::new(0);

#[unsafe(no_mangle)]
fn _embassy_trace_task_new(_executor: u32, _task: u32) {
    SPAWNS.fetch_add(1, Relaxed);
}

#[unsafe(no_mangle)]
fn _embassy_trace_task_ready_begin(_executor: u32, _task: u32) {}

#[unsafe(no_mangle)]
fn _embassy_trace_poll_start(executor: u32) {
    trace::on_poll_start(executor);
}

#[unsafe(no_mangle)]
fn _embassy_trace_task_exec_begin(executor: u32, task: u32) {
    trace::on_task_exec_begin(executor, task);
}

#[unsafe(no_mangle)]
fn _embassy_trace_task_exec_end(executor: u32, task: u32) {
    trace::on_task_exec_end(executor, task);
}

#[unsafe(no_mangle)]
fn _embassy_trace_task_end(executor: u32, task: u32) {
    trace::on_task_end(executor, task);
}

#[unsafe(no_mangle)]
fn _embassy_trace_executor_idle(executor: u32) {
    trace::on_executor_idle(executor);
}

supervisor_graph! { node APP = Terminate, task: work; }

const WORK: Duration = Duration::from_millis(3);

async fn work(node: &'static TaskNode) {
    burn(WORK);
    node.wait_shutdown().await;
}

#[chancery_sim::test]
async fn hooks_of_the_applications_own_feed_the_recorders(sim: Sim) {
    let spawns = SPAWNS.load(Relaxed);
    Supervisor::new(&GRAPH).start(sim.spawner()).await.unwrap();
    assert_eq!(SPAWNS.load(Relaxed) - spawns, 2); // The reconciler and the shell.
    assert_eq!(u64::from(APP.exec_ticks()), WORK.as_ticks());
}
