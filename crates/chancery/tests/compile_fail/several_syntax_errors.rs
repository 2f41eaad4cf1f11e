chancery::supervisor_graph! {
    node NET = terminate;
    node APP = Terminate, tsak: app;
}

fn main() {}
