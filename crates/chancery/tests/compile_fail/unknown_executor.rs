chancery::supervisor_graph! {
    executor HIGH;
    node NET = Terminate, task: net, executor: HIHG;
}

fn main() {}
