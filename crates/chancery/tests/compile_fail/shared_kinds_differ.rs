chancery::supervisor_graph! {
    node NET = Terminate, task: net, resources: [BUS: shared Bus];
    node APP = Terminate, task: app, resources: [BUS: consume Bus];
}

fn main() {}
