//! The tool, run as a user would. `UPDATE_EXPECT=1 cargo test` rewrites the snapshots.
//!
//! Where programs are ELF files, this one is also the firmware: see `fixture`. `cargo xtask tool`
//! covers real targets.

#[cfg(all(
    target_os = "linux",
    any(target_arch = "x86_64", target_arch = "aarch64")
))]
#[path = "."]
mod with_elf {
    mod fixture;
    mod graph;
    mod refusals;
    mod server;
    mod size;
    mod top;
}
mod timeline;

use std::process::{Command, Output};

fn tool() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_cargo-chancery"));
    for variable in ["NO_COLOR", "CLICOLOR", "CLICOLOR_FORCE"] {
        command.env_remove(variable);
    }
    command.arg("chancery");
    command
}

#[track_caller]
fn printed(output: Output) -> String {
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap()
}

#[track_caller]
fn assert_refused(output: Output, cause: &str) {
    let complaint = String::from_utf8(output.stderr).unwrap();
    assert!(complaint.contains(cause), "{complaint:?} lacks {cause:?}");
    assert_eq!(output.status.code(), Some(1));
}

#[track_caller]
fn assert_snapshot(name: &str, actual: &str) {
    let path = format!("{}/tests/cli/snapshots/{name}", env!("CARGO_MANIFEST_DIR"));
    expect_test::expect_file![path].assert_eq(actual);
}

/// The texts in a picture, which must be well-formed.
fn svg_texts(svg: &str) -> Vec<String> {
    let document = roxmltree::Document::parse(svg).unwrap();
    let texts = document.descendants().filter(|it| it.has_tag_name("text"));
    texts.map(|it| it.text().unwrap().to_owned()).collect()
}
