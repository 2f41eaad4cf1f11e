//! `timeline`, on what the test kit records.

use chancery::{Supervisor, TaskNode};
use chancery_sim::Sim;
use embassy_time::Timer;

chancery::supervisor_graph! {
    node POWER = Terminate, task: slow(5, 1), reports_ready;
    node LOG = Terminate, deps: [POWER], task: slow(40, 200), reports_ready;
    node RADIO = Terminate, deps: [POWER], task: slow(300, 20), reports_ready;
    node APP = Terminate, deps: [LOG], after: [RADIO], task: slow(10, 30), reports_ready;
}

async fn slow(node: &'static TaskNode, up_ms: u64, down_ms: u64) {
    Timer::after_millis(up_ms).await;
    node.set_ready();
    node.wait_shutdown().await;
    Timer::after_millis(down_ms).await;
}

#[chancery_sim::test]
async fn the_test_kits_recording_names_the_slow_nodes(sim: Sim) {
    let supervisor = Supervisor::new(&GRAPH);
    supervisor.start(sim.spawner()).await.unwrap();
    supervisor.teardown().await;
    let file = tempfile::NamedTempFile::new().unwrap();
    sim.save_events(file.path()).unwrap();
    let mut tool = std::process::Command::new(env!("CARGO_BIN_EXE_cargo-chancery"));
    let output = tool.arg("timeline").arg(file.path()).output().unwrap();
    expect_test::expect![[r#"
        start of 4 nodes at 0 µs: 315 ms
          CRITICAL CHAIN    BEGAN    TOOK  SHARE
          power             +0 µs    5 ms     2%
          radio             +5 ms  300 ms    95%
          app             +305 ms   10 ms     3%

        stop of 4 nodes at 315 ms: 231 ms
          CRITICAL CHAIN    BEGAN    TOOK  SHARE
          app               +0 µs   30 ms    13%
          log              +30 ms  200 ms    87%
          power           +230 ms    1 ms     0%
    "#]]
    .assert_eq(str::from_utf8(&output.stdout).unwrap());
}
