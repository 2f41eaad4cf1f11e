//! `cargo xtask lint`: rustfmt and Clippy on the bare-metal workspaces, which plain `cargo clippy`
//! cannot build as a whole.

use std::process::Command;

use anyhow::Result;

use crate::{bench, cargo, firmware, tally::Tally};

pub fn run() -> Result<()> {
    let mut tally = Tally::default();
    let mut check = |name: &str, command: &mut Command| {
        tally.record(name, cargo::output(command).map(drop));
    };
    for workspace in ["bench", "firmware"] {
        check(
            &format!("rustfmt {workspace}"),
            cargo::command(workspace, "fmt").arg("--check"),
        );
    }
    for unit in firmware::units()? {
        cargo::require_target(&unit.target)?;
        let mut clippy = unit.cargo("clippy");
        check(
            &format!("clippy {}", unit.name()),
            clippy.args(["--", "-D", "warnings"]),
        );
    }
    for (name, mut clippy) in bench::clippy_commands()? {
        check(&format!("clippy {name}"), clippy.args(["-D", "warnings"]));
    }
    tally.finish()
}
