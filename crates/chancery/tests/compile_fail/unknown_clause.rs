chancery::supervisor_graph! {
    node NET = Terminate, depends: [];
}

fn main() {}
