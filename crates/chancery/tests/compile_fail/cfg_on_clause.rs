chancery::supervisor_graph! {
    node NET = Terminate, task: net, #[cfg(test)] disabled;
}

fn main() {}
