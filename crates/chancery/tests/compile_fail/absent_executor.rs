chancery::supervisor_graph! {
    #[cfg(any())]
    executor HIGH;
    node NET = Terminate, task: net, executor: HIGH;
}

fn main() {}
