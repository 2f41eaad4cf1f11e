//! A seeded share of the random histories. `cargo xtask verify` runs far more, at three tick rates.

use std::process::{Command, Output};

#[test]
fn random_histories_keep_every_promise() {
    let output: Output = Command::new(env!("CARGO_BIN_EXE_chancery-histories"))
        .args(["search", "--operations=20000", "--seed=0"])
        .output()
        .expect("Cargo has built it");
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
}
