chancery::supervisor_graph! {
    node NET = Terminate, task: net, max_restarts: 3;
}

fn main() {}
