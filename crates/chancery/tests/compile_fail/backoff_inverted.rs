chancery::supervisor_graph! {
    node NET = Terminate, task: net, restart: always, backoff: 5min..1s;
}

fn main() {}
