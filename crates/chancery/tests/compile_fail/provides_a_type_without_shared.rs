chancery::supervisor_graph! {
    node NET = OnDemand, task: net, provides: [STACK: u8];
}

fn main() {}
