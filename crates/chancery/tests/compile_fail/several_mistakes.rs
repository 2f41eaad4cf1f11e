chancery::supervisor_graph! {
    node A = Terminate, deps: [B], linger: 1s;
    node B = Terminate, deps: [A, MISSING];
    node C = Terminate, deps: [D];
    node D = Terminate, deps: [C];
}

fn main() {}
