chancery::supervisor_graph! {
    executor OTHER;
    node NET = Terminate, executor: OTHER, spawn: net, provides: [STACK];
    node APP = Terminate, executor: OTHER, task: app, resources: [STACK: local shared Stack];
}

fn main() {}
