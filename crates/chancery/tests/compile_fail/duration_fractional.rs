chancery::supervisor_graph! {
    node NET = Terminate, ack_timeout: 1.5s;
}

fn main() {}
