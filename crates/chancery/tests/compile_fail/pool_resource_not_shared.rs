use chancery::{DeferredShrink, TaskNode};
use embassy_time::Duration;

chancery::supervisor_graph! {
    node NET = Terminate, task: net::run, provides: [PORT];
    pool HTTP = [Terminate, OnDemand], task: serve, resources: [PORT: u16],
        policy: DeferredShrink::new(Duration::from_secs(1)), min: 1, max: 2;
}

mod net {
    pub async fn run(_: &'static chancery::TaskNode) {
        crate::PORT.provide(80u16);
    }
}

async fn serve(_: &'static TaskNode, _: &mut u16) {}

fn main() {}
