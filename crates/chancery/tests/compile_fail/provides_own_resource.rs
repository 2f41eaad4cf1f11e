chancery::supervisor_graph! {
    node NET = Terminate, task: net, resources: [STACK: Stack], provides: [STACK];
}

fn main() {}
