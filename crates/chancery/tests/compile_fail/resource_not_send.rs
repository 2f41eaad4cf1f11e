chancery::supervisor_graph! {
    node APP = Terminate, task: app, resources: [BUS: *mut u8];
}

async fn app(_: &'static chancery::TaskNode, _: &mut *mut u8) {}

fn main() {}
