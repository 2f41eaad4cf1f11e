chancery::supervisor_graph! {
    node NET = Terminate, task: net, cancel, reports_ready;
}

fn main() {}
