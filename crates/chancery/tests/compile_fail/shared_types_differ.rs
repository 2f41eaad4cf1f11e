chancery::supervisor_graph! {
    node NET = Terminate, task: net, resources: [BUS: shared Spi];
    node APP = Terminate, task: app, resources: [BUS: shared I2c];
}

fn main() {}
