chancery::supervisor_graph! {
    node NET = Pause, task: net, cancel;
}

fn main() {}
