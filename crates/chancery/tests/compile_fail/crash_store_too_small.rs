use core::sync::atomic::AtomicU32;

static STORE: [AtomicU32; 2] = [const { AtomicU32::new(0) }; 2];

chancery::supervisor_graph! {
    crash_record: STORE;
    node APP = Terminate, task: app;
}

async fn app(_: &'static chancery::TaskNode) {}

fn main() {}
