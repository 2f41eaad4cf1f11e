chancery::supervisor_graph! {
    node NET = Terminate, task: net, resources: [BUS: shared Bus, BUS: shared Bus];
}

fn main() {}
