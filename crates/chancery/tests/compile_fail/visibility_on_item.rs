chancery::supervisor_graph! {
    pub node NET = Terminate;
}

fn main() {}
