chancery::supervisor_graph! {
    node APP = Terminate, task: app;
}

async fn app(_: &'static chancery::TaskNode) -> u32 {
    1
}

fn main() {}
