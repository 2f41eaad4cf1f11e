const SECONDS: f32 = 1.5;

chancery::supervisor_graph! {
    node APP = Terminate, task: app, ack_timeout: SECONDS;
}

async fn app(_: &'static chancery::TaskNode) {}

fn main() {}
