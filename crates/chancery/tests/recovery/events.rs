//! Which changes of state are events.

use std::sync::Mutex;

use chancery::Event;

use crate::support::*;

static STATES: Mutex<Vec<State>> = Mutex::new(Vec::new());

fn record_state(event: Event) {
    STATES.lock().unwrap().push(event.state);
}

fn states() -> Vec<State> {
    std::mem::take(&mut STATES.lock().unwrap())
}

#[chancery_sim::test]
async fn a_backoff_ends_in_a_stopped_event_only_if_the_node_is_no_longer_needed(sim: Sim) {
    supervisor_graph! {
        on_event: record_state;
        node RADIO = OnDemand, task: fails_after(&[10, 10]), restart: on_failure;
    }
    started(sim, &GRAPH).await;
    let lease = RADIO.acquire().await.unwrap();
    until(sim, 50).await;
    states();
    until(sim, 115).await;
    assert_eq!(states(), [State::Starting, State::Running]);
    until(sim, 150).await;
    drop(lease);
    states();
    until(sim, 1000).await;
    assert_eq!(states(), [State::Stopped]);
}

#[chancery_sim::test]
async fn a_spawned_task_that_acknowledges_unasked_has_finished_in_one_event(sim: Sim) {
    supervisor_graph! {
        on_event: record_state;
        node SYNC = Terminate, spawn: sync;
    }
    #[embassy_executor::task]
    async fn sync(node: Node) {
        finishes_after(node, 10).await;
        node.ack_dropped();
    }
    started(sim, &GRAPH).await;
    until(sim, 20).await;
    assert_eq!(states(), [State::Starting, State::Running, State::Finished]);
}
