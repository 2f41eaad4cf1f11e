chancery::supervisor_graph! {
    node LOG = Terminate, task: fine;
    node APP = Terminate, task: app;
}

async fn fine(_: &'static chancery::TaskNode) {}
async fn app() {}

fn main() {}
