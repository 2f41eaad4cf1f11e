use chancery::TaskNode;

pub async fn serve(node: &'static TaskNode) {
    node.wait_shutdown().await;
}
