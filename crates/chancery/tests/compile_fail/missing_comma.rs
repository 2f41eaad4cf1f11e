chancery::supervisor_graph! {
    node NET = Terminate, task: net deps: [];
}

fn main() {}
