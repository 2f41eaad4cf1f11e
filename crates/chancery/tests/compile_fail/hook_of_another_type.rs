chancery::supervisor_graph! {
    on_fatal: reboot;
    on_event: record;
}

fn reboot(_: chancery::Fault) {}
fn record(_: u8) {}

fn main() {}
