chancery::supervisor_graph! {
    node NET = Terminate;
    node APP = Terminate, deps: [NTE];
}

fn main() {}
