chancery::supervisor_graph! {
    node NET = Terminate, task: net, watchdog: 600h;
}

fn main() {}
