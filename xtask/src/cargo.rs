//! Runs Cargo in the repository's workspaces.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;

/// The root of the repository.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .parent()
        .expect("xtask is a directory of the repository")
}

/// `cargo SUBCOMMAND`, in `workspace`, a directory of the repository.
pub fn command(workspace: &str, subcommand: &str) -> Command {
    let mut command = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    command.current_dir(root().join(workspace)).arg(subcommand);
    // Either would replace the linker script that the workspace's configuration passes.
    command.env_remove("RUSTFLAGS");
    command.env_remove("CARGO_ENCODED_RUSTFLAGS");
    command
}

/// Runs `command` and returns its standard output. The error holds its complaint.
pub fn output(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = command
        .output()
        .with_context(|| format!("cannot run {program}"))?;
    if !output.status.success() {
        // rustfmt complains on standard output.
        let complaint = if output.stderr.is_empty() {
            output.stdout
        } else {
            output.stderr
        };
        bail!("{}", String::from_utf8_lossy(&complaint).trim_end());
    }
    Ok(String::from_utf8(output.stdout)?)
}

/// Runs a command that builds one program, and returns the program's path.
pub fn build_executable(command: &mut Command) -> Result<PathBuf> {
    #[derive(Deserialize)]
    struct Message {
        executable: Option<PathBuf>,
    }

    output(command)?
        .lines()
        .filter_map(|line| serde_json::from_str::<Message>(line).ok()?.executable)
        .next_back()
        .context("Cargo built no executable")
}

/// A release build for `target`, to complete and pass to [`build_executable`] or [`output`].
pub fn cross_build(workspace: &str, subcommand: &str, target: &str) -> Command {
    let mut command = command(workspace, subcommand);
    command.args(["--quiet", "--release", "--target", target]);
    command.arg("--message-format=json-render-diagnostics");
    command
}

/// Fails, saying how to install it, unless `core` is installed for `target`.
pub fn require_target(target: &str) -> Result<()> {
    let libraries =
        output(Command::new("rustc").args(["--print", "target-libdir", "--target", target]))?;
    let installed = fs::read_dir(libraries.trim()).is_ok_and(|mut files| files.next().is_some());
    ensure!(
        installed,
        "the Rust target {target} is not installed: run `rustup target add {target}`, \
         or `.ci/add-bare-metal-targets` for all that Chancery uses"
    );
    Ok(())
}
