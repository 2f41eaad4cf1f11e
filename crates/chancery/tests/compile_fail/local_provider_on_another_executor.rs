chancery::supervisor_graph! {
    executor HIGH;
    node NET = Terminate, task: net, executor: HIGH, provides: [BUS];
    node APP = Terminate, task: app, resources: [BUS: local Bus];
}

fn main() {}
