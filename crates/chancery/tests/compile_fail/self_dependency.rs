chancery::supervisor_graph! {
    node NET = Terminate, deps: [NET];
}

fn main() {}
