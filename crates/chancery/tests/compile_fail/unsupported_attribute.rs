chancery::supervisor_graph! {
    #[inline]
    node NET = Terminate;
}

fn main() {}
