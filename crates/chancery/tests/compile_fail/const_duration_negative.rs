const EARLY: i32 = -1;

chancery::supervisor_graph! {
    node APP = Terminate, task: app, slot_timeout: EARLY;
}

async fn app(_: &'static chancery::TaskNode) {}

fn main() {}
