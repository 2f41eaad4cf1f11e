chancery::supervisor_graph! {
    node APP = Terminate, task: app(8883), resources: [UART: u8];
}

async fn app<T>(_: &'static chancery::TaskNode, _uart: &mut T, _spi: &mut u32, _port: u16) {}

fn main() {}
