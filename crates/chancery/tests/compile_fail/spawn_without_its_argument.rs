chancery::supervisor_graph! {
    node APP = Terminate, spawn: app;
}

#[embassy_executor::task]
async fn app(_node: &'static chancery::TaskNode, _port: u16) {}

fn main() {}
