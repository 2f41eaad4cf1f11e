chancery::supervisor_graph! {
    pool HTTP = [Terminate, OnDemand],
        task: worker, policy: Eager::new(), min: 2, max: 1;
}

fn main() {}
