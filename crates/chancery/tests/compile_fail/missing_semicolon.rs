chancery::supervisor_graph! {
    node NET = Terminate, task: net
    node APP = Terminate, task: app;
}

fn main() {}
