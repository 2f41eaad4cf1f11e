chancery::supervisor_graph! {
    pool HTTP = [Terminate, OnDemand],
        task: worker, policy: Eager::new(), min: 1, max: 2,
        pool_size: 2, linger: 5s, provides: [PAGE];
}

fn main() {}
