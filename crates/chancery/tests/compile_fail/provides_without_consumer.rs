chancery::supervisor_graph! {
    node NET = Terminate, task: net, provides: [STAK];
    node APP = Terminate, task: app, resources: [STACK: Stack];
}

fn main() {}
