chancery::supervisor_graph! {
    node NET = Terminate, task: net, linger: 5s;
}

fn main() {}
