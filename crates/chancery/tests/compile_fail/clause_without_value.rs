chancery::supervisor_graph! {
    node NET = Terminate, task: net, restart;
}

fn main() {}
