chancery::supervisor_graph! {
    node NET = Terminate, task: net, restart: always, backoff: 0..1s;
}

fn main() {}
