chancery::supervisor_graph! {
    node NET = Terminate, task: net, resources: [UART: Uart];
    node APP = Terminate, task: app, resources: [UART: Uart];
}

fn main() {}
