chancery::supervisor_graph! {
    node APP = Terminate, task: app, resources: [UART: u8, SPI: u16];
}

async fn app(_: &'static chancery::TaskNode, _: &mut u8, _: &mut u32) {}

fn main() {}
