chancery::supervisor_graph! {
    executor HIGH;
    node NET = Terminate, task: net, resources: [BUS: local shared Bus];
    node APP = Terminate, task: app, executor: HIGH, resources: [BUS: local shared Bus];
}

fn main() {}
