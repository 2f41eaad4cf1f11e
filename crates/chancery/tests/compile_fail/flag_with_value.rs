chancery::supervisor_graph! {
    node NET = Terminate, disabled: true;
}

fn main() {}
