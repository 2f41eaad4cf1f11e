chancery::supervisor_graph! {
    node NET = Terminate, spawn: net, resources: [UART: Uart];
}

fn main() {}
