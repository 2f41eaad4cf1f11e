chancery::supervisor_graph! {
    node USB = Terminate, task: usb, provides: [STACK];
    node NET = Terminate, task: net, provides: [STACK];
    node APP = Terminate, task: app, resources: [STACK: Stack];
}

fn main() {}
