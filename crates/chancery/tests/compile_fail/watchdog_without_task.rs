chancery::supervisor_graph! {
    node NET = Terminate, spawn: net, watchdog: 1s;
}

fn main() {}
