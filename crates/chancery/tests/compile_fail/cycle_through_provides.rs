chancery::supervisor_graph! {
    node NET = Terminate, task: net, deps: [APP], provides: [STACK];
    node APP = Terminate, task: app, resources: [STACK: shared Stack];
}

fn main() {}
