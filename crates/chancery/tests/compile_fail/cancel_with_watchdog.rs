chancery::supervisor_graph! {
    node NET = Terminate, task: net, cancel, watchdog: 1s;
}

fn main() {}
