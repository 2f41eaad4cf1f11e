//! Finding the right node among many, as their task ids come and go.

use chancery::trace::{on_task_end, on_task_exec_begin, on_task_exec_end, register_graph};
use chancery::{DeferredShrink, TaskNode, supervisor_graph};
use chancery_sim::Sim;

supervisor_graph! {
    pool MANY = [
        Pause, Pause, Pause, Pause, Pause, Pause, Pause, Pause, Pause, Pause, Pause, Pause,
        Pause, Pause, Pause, Pause, Pause, Pause, Pause, Pause, Pause, Pause, Pause, Pause,
        Pause, Pause, Pause, Pause, Pause, Pause, Pause, Pause, Pause, Pause, Pause, Pause,
        Pause, Pause, Pause, Pause, Pause, Pause, Pause, Pause, Pause, Pause, Pause, Pause
    ], task: rest, policy: DeferredShrink::new(crate::millis(1)), min: 0, max: 1;
}

async fn rest(node: &'static TaskNode) {
    node.wait_shutdown().await;
}

const EXECUTOR: u32 = 1;

#[chancery_sim::test]
async fn every_poll_goes_to_its_own_node_whatever_the_ids(_sim: Sim) {
    register_graph(GRAPH.nodes);
    let mut expected = [0; MANY_MEMBERS];
    for stride in 1..200 {
        let id = |index: usize| (stride << 20) + stride * 8 * index as u32;
        for (index, node) in MANY.iter().enumerate() {
            node.set_task_id(id(index));
        }
        for (index, polls) in expected.iter_mut().enumerate() {
            match (index as u32 + stride) % 3 {
                0 => on_task_end(EXECUTOR, id(index)),
                _ => *polls += 1,
            }
        }
        for index in 0..MANY_MEMBERS {
            on_task_exec_begin(EXECUTOR, id(index));
            on_task_exec_end(EXECUTOR, id(index));
        }
        assert_eq!(MANY.each_ref().map(TaskNode::poll_count), expected);
    }
}
