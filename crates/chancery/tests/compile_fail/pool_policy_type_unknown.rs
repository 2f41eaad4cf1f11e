chancery::supervisor_graph! {
    pool HTTP = [Terminate, OnDemand],
        task: worker, policy: make_policy(), min: 1, max: 2;
}

fn main() {}
