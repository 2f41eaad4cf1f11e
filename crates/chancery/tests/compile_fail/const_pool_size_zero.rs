const COPIES: usize = 0;

chancery::supervisor_graph! {
    node APP = Terminate, task: app, pool_size: COPIES;
}

async fn app(_: &'static chancery::TaskNode) {}

fn main() {}
