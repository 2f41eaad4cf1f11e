chancery::supervisor_graph! {
    node NET = Terminate, after: [APP];
    node APP = Terminate, deps: [NET];
}

fn main() {}
