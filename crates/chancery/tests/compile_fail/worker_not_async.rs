chancery::supervisor_graph! {
    node APP = Terminate, task: app;
}

fn app(_: &'static chancery::TaskNode) {}

fn main() {}
