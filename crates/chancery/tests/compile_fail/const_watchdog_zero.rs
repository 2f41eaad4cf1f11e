const NEVER: u32 = 0;

chancery::supervisor_graph! {
    node APP = Terminate, task: app, watchdog: NEVER;
}

async fn app(_: &'static chancery::TaskNode) {}

fn main() {}
