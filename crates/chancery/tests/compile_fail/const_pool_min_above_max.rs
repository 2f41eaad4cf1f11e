use chancery::DeferredShrink;

const LEAST: usize = 2;
const MOST: usize = 1;

chancery::supervisor_graph! {
    pool HTTP = [Terminate, OnDemand], task: app, min: LEAST, max: MOST,
        policy: DeferredShrink::new(embassy_time::Duration::from_secs(1));
}

async fn app(_: &'static chancery::TaskNode) {}

fn main() {}
