chancery::supervisor_graph! {
    node GRAPH = Terminate;
    node HTTP_MAX = Terminate;
    pool HTTP = [Terminate, OnDemand],
        task: worker, policy: Eager::new(), min: 1, max: 2;
}

fn main() {}
