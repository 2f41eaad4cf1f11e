use chancery::{Graph, Supervisor, TaskNode};
use embassy_time::Timer;

pub async fn serve(node: &'static TaskNode) {
    node.wait_shutdown().await;
}

pub async fn stop_in_50_ms(node: &'static TaskNode) {
    node.wait_shutdown().await;
    Timer::after_millis(50).await;
}

pub async fn sleep_after_10_ms<const N: usize>(node: &'static TaskNode, graph: &'static Graph<N>) {
    Timer::after_millis(10).await;
    Supervisor::new(graph).teardown().await;
    serve(node).await;
}
