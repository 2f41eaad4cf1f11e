chancery::supervisor_graph! {
    node NET = Terminate, ack_timeout: 1s, ack_timeout: 2s;
}

fn main() {}
