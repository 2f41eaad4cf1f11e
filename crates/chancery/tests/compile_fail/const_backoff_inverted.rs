const SHORT: u32 = 10;

chancery::supervisor_graph! {
    node APP = Terminate, task: app, restart: always, backoff: 1s..SHORT;
}

async fn app(_: &'static chancery::TaskNode) {}

fn main() {}
