chancery::supervisor_graph! {
    node NET = Terminate, spawn: net, cancel;
}

fn main() {}
