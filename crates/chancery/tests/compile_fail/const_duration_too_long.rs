const MONTH: u64 = 30 * 24 * 3_600_000;

chancery::supervisor_graph! {
    node APP = Terminate, task: app, ack_timeout: MONTH;
}

async fn app(_: &'static chancery::TaskNode) {}

fn main() {}
