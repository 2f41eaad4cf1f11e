pub struct Bus;

chancery::supervisor_graph! {
    node APP = Terminate, task: app, resources: [BUS: shared Bus];
}

async fn app(_: &'static chancery::TaskNode, _: Bus) {}

fn main() {}
