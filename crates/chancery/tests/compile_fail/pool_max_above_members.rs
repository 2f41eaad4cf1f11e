chancery::supervisor_graph! {
    pool HTTP = [Terminate, OnDemand],
        task: worker, policy: Eager::new(), min: 1, max: 3;
}

fn main() {}
