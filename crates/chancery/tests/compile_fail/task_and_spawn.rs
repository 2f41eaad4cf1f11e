chancery::supervisor_graph! {
    node NET = Terminate, task: net, spawn: net_task;
}

fn main() {}
