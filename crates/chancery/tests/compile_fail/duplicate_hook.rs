chancery::supervisor_graph! {
    on_fatal: reboot;
    on_fatal: halt;
}

fn main() {}
