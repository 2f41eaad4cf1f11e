use chancery::TaskNode;
use embassy_time::Timer;

pub async fn serve(node: &'static TaskNode) {
    node.wait_shutdown().await;
}

pub async fn stop_in_50_ms(node: &'static TaskNode) {
    node.wait_shutdown().await;
    Timer::after_millis(50).await;
}
