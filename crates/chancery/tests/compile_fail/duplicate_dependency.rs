chancery::supervisor_graph! {
    node NET = Terminate, task: net;
    node APP = Terminate, deps: [NET, NET];
}

fn main() {}
