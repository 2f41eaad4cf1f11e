chancery::supervisor_graph! {
    node NET = Terminate, task: net, resources: [BUS: shared shared Bus];
}

fn main() {}
