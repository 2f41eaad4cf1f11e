//! A transition of the whole graph takes its critical path, and no longer.

use embassy_time::{Duration, Instant};

use crate::calls;
use crate::history::{Call, Patience, Start, Stop};
use crate::scene::{Life, Scene, millis};
use crate::shape::{Millis, Node};

/// Differs between neighbours, and is well within every limit.
fn delay(index: usize) -> Millis {
    [30, 10, 0, 70, 20][index % 5]
}

/// Makes the call. The graph must be settled, with no lease held.
pub async fn check(scene: &'static Scene, call: Call) {
    for (index, record) in scene.records.iter().enumerate() {
        record.start.set(Start::after(delay(index)));
        record.stop.set(Stop::after(delay(index)));
    }
    let began: Instant = Instant::now();
    calls::make(scene, call, Patience::Endless, None).await;
    let path: Duration = critical_path(scene, call);
    assert!(
        began.elapsed() <= path,
        "P3: {call:?} took {} ms, and its critical path is {} ms",
        began.elapsed().as_millis(),
        path.as_millis()
    );
}

fn critical_path(scene: &Scene, call: Call) -> Duration {
    let mut done_at: Vec<Duration> = Vec::new();
    for (index, node) in scene.shape.nodes.iter().enumerate() {
        let takes_time: bool = match call {
            Call::Teardown => scene.records[index].heard_stop_at.get().is_some(),
            _ => Node::is_slow_to_start(node) && scene.records[index].life.get() == Life::Active,
        };
        let earlier = node.deps.iter().chain(&node.after);
        let clear_at: Duration = earlier
            .map(|&other| done_at[other])
            .max()
            .unwrap_or_default();
        done_at.push(clear_at + millis(if takes_time { delay(index) } else { 0 }));
    }
    done_at.into_iter().max().unwrap_or_default()
}
