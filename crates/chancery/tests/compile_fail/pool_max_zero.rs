chancery::supervisor_graph! {
    pool HTTP = [Terminate, OnDemand],
        task: worker, policy: Eager::new(), min: 0, max: 0;
}

fn main() {}
