//! The recorders, called by hand for executors that do not exist.

use chancery::supervisor_graph;
use chancery::trace::*;
use chancery_sim::{Sim, burn};

use crate::{millis, ticks};

supervisor_graph! { node NODE = Terminate; }

const EXECUTOR: u32 = 1;
const TASK: u32 = 64;
const STRANGER: u32 = 128;

const _: () = assert!(MAX_EXECUTORS >= 4 && MAX_CORES >= 2);

fn register() {
    register_graph(GRAPH.nodes);
    register_graph(GRAPH.nodes);
    NODE.set_task_id(TASK);
}

fn poll(executor: u32, task: u32, length: u64) {
    on_task_exec_begin(executor, task);
    burn(millis(length));
    on_task_exec_end(executor, task);
}

#[chancery_sim::test]
async fn an_executor_counts_passes_polls_and_time(_sim: Sim) {
    register();
    on_poll_start(EXECUTOR);
    poll(EXECUTOR, TASK, 3);
    poll(EXECUTOR, STRANGER, 4);
    poll(EXECUTOR, TASK, 1);
    on_executor_idle(EXECUTOR);
    burn(millis(10));
    let expected = ExecutorStats {
        idle_ticks: ticks(10),
        exec_ticks: ticks(8),
        polls: 3,
        passes: 1,
    };
    assert_eq!(executor_stats(EXECUTOR), Some(expected));
    assert_eq!((NODE.exec_ticks(), NODE.poll_count()), (ticks(4), 2));
    assert_eq!(NODE.max_poll_ticks(), ticks(3));
}

#[chancery_sim::test]
async fn idle_time_runs_through_an_empty_pass_until_a_poll(_sim: Sim) {
    on_executor_idle(EXECUTOR);
    burn(millis(5));
    on_poll_start(EXECUTOR);
    burn(millis(1));
    on_executor_idle(EXECUTOR);
    burn(millis(5));
    poll(EXECUTOR, STRANGER, 100);
    burn(millis(100));
    assert_eq!(executor_idle_ticks(EXECUTOR), ticks(11));
}

#[chancery_sim::test]
async fn the_last_poll_counts_and_stale_wakes_after_it_do_not(_sim: Sim) {
    register();
    on_task_exec_begin(EXECUTOR, TASK);
    burn(millis(2));
    on_task_end(EXECUTOR, TASK);
    on_task_exec_end(EXECUTOR, TASK);
    poll(EXECUTOR, TASK, 9);
    assert_eq!((NODE.exec_ticks(), NODE.poll_count()), (ticks(2), 1));
    assert_eq!(NODE.task_id(), 0);
}

#[chancery_sim::test]
async fn an_unknown_executor_has_no_figures(_sim: Sim) {
    for executor in [0, EXECUTOR] {
        assert_eq!(executor_stats(executor), None);
        assert_eq!(executor_idle_ticks(executor), 0);
        assert_eq!(current_task(executor), None);
    }
}

#[chancery_sim::test]
async fn executors_beyond_the_limit_disturb_no_other(sim: Sim) {
    for executor in 1..=2 * MAX_EXECUTORS as u32 {
        poll(executor, STRANGER, executor.into());
    }
    let [first, rest @ ..] = executors();
    assert_eq!(first, sim.spawner().executor_id() as u32);
    assert_eq!(rest.to_vec(), Vec::from_iter(1..MAX_EXECUTORS as u32));
    for executor in rest {
        let stats = executor_stats(executor).unwrap();
        assert_eq!(stats.exec_ticks, ticks(executor.into()));
    }
    assert_eq!(executor_stats(MAX_EXECUTORS as u32), None);
}

#[chancery_sim::test]
async fn a_core_beyond_the_limit_is_still_counted(_sim: Sim) {
    register();
    set_core_id_fn(|| MAX_CORES);
    poll(EXECUTOR, TASK, 3);
    assert_eq!(NODE.exec_ticks(), ticks(3));
}

#[chancery_sim::test]
async fn after_any_five_unbalanced_events_a_poll_is_counted_right(_sim: Sim) {
    const EVENTS: [fn(u32); 5] = [
        on_poll_start,
        on_executor_idle,
        |executor| on_task_exec_begin(executor, TASK),
        |executor| on_task_exec_end(executor, TASK),
        |executor| on_task_end(executor, TASK),
    ];
    // Each decimal digit picks an event and one of two executors.
    for sequence in 0..100_000 {
        for digit in (0..5).map(|place| sequence / 10_u32.pow(place) % 10) {
            EVENTS[digit as usize / 2](1 + digit % 2);
        }
        register();
        let (before, polls) = (NODE.exec_ticks(), NODE.poll_count());
        poll(EXECUTOR, TASK, 1);
        assert_eq!(NODE.exec_ticks() - before, ticks(1), "after {sequence}");
        assert_eq!(NODE.poll_count() - polls, 1, "after {sequence}");
    }
}
