chancery::supervisor_graph! {
    node NET = Terminate, task: |node| net(node);
}

fn main() {}
