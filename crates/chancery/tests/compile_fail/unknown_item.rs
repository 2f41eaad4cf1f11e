chancery::supervisor_graph! {
    nod NET = Terminate;
}

fn main() {}
