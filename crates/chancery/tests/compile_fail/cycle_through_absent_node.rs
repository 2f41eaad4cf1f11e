chancery::supervisor_graph! {
    node NET = Terminate, deps: [TLS];
    #[cfg(any())]
    node TLS = Terminate, deps: [APP];
    #[cfg(all())]
    node APP = Terminate, deps: [NET];
}

fn main() {}
