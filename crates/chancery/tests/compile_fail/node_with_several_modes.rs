chancery::supervisor_graph! {
    node NET = [Terminate, OnDemand];
}

fn main() {}
