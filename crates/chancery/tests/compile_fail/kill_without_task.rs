chancery::supervisor_graph! {
    node NET = Terminate, spawn: net, kill;
}

fn main() {}
