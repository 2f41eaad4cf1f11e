chancery::supervisor_graph! {
    node BLINK = Terminate, task: blink, cancel;
}

#[embassy_executor::task]
async fn blink() {}

fn main() {}
