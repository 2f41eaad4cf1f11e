chancery::supervisor_graph! {
    node APP = Terminate, spawn: app;
}

async fn app(_: &'static chancery::TaskNode) {}

fn main() {}
