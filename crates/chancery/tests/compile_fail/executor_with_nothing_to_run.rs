chancery::supervisor_graph! {
    executor HIGH;
    node NET = Terminate, executor: HIGH;
}

fn main() {}
