chancery::supervisor_graph! {
    node NET = Terminate, task: net, restart: never;
}

fn main() {}
