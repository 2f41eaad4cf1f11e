pub struct Uart;

chancery::supervisor_graph! {
    node APP = Terminate, task: app;
}

async fn app(_: &'static chancery::TaskNode, _uart: &mut Uart) {}

fn main() {}
