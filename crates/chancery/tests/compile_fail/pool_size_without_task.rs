chancery::supervisor_graph! {
    node NET = Terminate, spawn: net, pool_size: 2;
}

fn main() {}
