chancery::supervisor_graph! {
    node NET = Terminated;
}

fn main() {}
