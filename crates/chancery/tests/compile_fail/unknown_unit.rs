chancery::supervisor_graph! {
    node NET = Terminate, ack_timeout: 2mins;
}

fn main() {}
