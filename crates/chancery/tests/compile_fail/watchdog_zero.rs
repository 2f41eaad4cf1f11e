chancery::supervisor_graph! {
    node NET = Terminate, task: net, watchdog: 0;
}

fn main() {}
