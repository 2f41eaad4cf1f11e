chancery::supervisor_graph! {
    pool HTTP = [Terminate, OnDemand];
}

fn main() {}
