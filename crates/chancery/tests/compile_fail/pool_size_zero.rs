chancery::supervisor_graph! {
    node NET = Terminate, task: net, pool_size: 0;
}

fn main() {}
