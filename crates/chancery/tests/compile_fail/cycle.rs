chancery::supervisor_graph! {
    node A = Terminate, deps: [B];
    node B = Terminate, deps: [C];
    node C = Terminate, deps: [A];
}

fn main() {}
