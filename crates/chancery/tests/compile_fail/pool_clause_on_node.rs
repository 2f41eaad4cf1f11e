chancery::supervisor_graph! {
    node NET = Terminate, task: net, max: 2;
}

fn main() {}
