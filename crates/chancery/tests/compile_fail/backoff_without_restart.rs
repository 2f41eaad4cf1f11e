chancery::supervisor_graph! {
    node NET = Terminate, task: net, backoff: 1s..5s;
}

fn main() {}
