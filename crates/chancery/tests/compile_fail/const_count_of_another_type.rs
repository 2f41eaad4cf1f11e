const TRIES: f32 = 2.5;

chancery::supervisor_graph! {
    node APP = Terminate, task: app, restart: always, max_restarts: TRIES;
}

async fn app(_: &'static chancery::TaskNode) {}

fn main() {}
