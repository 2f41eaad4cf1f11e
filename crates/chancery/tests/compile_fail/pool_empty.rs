chancery::supervisor_graph! {
    pool HTTP = [],
        task: worker, policy: Eager::new(), min: 1, max: 2;
}

fn main() {}
