chancery::supervisor_graph! {
    node APP = Terminate, task: app, resources: [UART: u8];
}

async fn app(_: &'static chancery::TaskNode, _: &'static mut u8) {}

fn main() {}
