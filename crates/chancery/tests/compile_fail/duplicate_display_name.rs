chancery::supervisor_graph! {
    pool HTTP = [Terminate, OnDemand],
        task: worker, policy: Eager::new(), min: 1, max: 2;
    node HTTP1 = Terminate;
}

fn main() {}
