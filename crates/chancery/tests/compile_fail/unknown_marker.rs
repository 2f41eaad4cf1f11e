chancery::supervisor_graph! {
    node NET = Terminate, task: net, resources: [BUS: share Bus];
}

fn main() {}
