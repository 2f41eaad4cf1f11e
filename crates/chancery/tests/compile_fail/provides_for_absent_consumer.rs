chancery::supervisor_graph! {
    node NET = Terminate, task: net, provides: [STACK];
    node APP = Terminate, task: app, resources: [#[cfg(any())] STACK: Stack];
}

fn main() {}
