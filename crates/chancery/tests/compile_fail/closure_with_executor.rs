chancery::supervisor_graph! {
    executor HIGH;
    node NET = Terminate, executor: HIGH, spawn: |spawner| launch(spawner);
}

fn main() {}
