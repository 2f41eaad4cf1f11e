chancery::supervisor_graph! {
    node APP = Terminate, task: app, resources: [UART: u8];
}

async fn app(_: &'static chancery::TaskNode, _: &mut u8) -> bool {
    true
}

fn main() {}
