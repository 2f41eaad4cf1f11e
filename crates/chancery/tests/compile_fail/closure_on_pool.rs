chancery::supervisor_graph! {
    pool HTTP = [Terminate, OnDemand],
        spawn: |spawner| launch(spawner), policy: Eager::new(), min: 1, max: 2;
}

fn main() {}
