chancery::supervisor_graph! {
    node NET = Terminate, task: net, resources: [BUS: local shared Bus];
    node APP = Terminate, task: app, resources: [BUS: shared Bus];
}

fn main() {}
