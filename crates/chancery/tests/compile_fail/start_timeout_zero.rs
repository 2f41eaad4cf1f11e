chancery::supervisor_graph! {
    node NET = Terminate, task: net, start_timeout: 0s;
}

fn main() {}
