chancery::supervisor_graph! {
    node NET = Terminate, restart: always;
}

fn main() {}
