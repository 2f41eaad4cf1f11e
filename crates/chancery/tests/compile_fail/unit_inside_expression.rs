chancery::supervisor_graph! {
    node NET = Terminate, ack_timeout: RETRIES * 5s;
}

fn main() {}
