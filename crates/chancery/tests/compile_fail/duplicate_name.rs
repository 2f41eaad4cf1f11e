chancery::supervisor_graph! {
    node NET = Terminate;
    node NET = Pause;
}

fn main() {}
