const TRIES: u32 = 70_000;

chancery::supervisor_graph! {
    node APP = Terminate, task: app, restart: always, max_restarts: TRIES;
}

async fn app(_: &'static chancery::TaskNode) {}

fn main() {}
