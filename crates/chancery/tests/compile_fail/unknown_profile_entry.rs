chancery::supervisor_graph! {
    node LOGGER = Terminate;
    profile NIGHT = [LOGER];
}

fn main() {}
