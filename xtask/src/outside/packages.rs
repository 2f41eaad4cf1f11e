//! Builds the packages that a registry would hold. Nothing is published.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::cargo;

pub const NAMES: [&str; 4] = [
    "chancery",
    "chancery-macros",
    "chancery-sim",
    "cargo-chancery",
];
/// The workspace has one version.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Packages the crates of `checkout`, and unpacks each into a folder of its name in `destination`.
pub fn build(checkout: &Path, destination: &Path) -> Result<()> {
    let target = checkout.join("target");
    let mut package = Command::new("cargo");
    // Following the manual compiles them all.
    package.args(["package", "--quiet", "--locked", "--no-verify"]);
    package.args(NAMES.map(|name| format!("--package={name}")));
    package.arg("--target-dir").arg(&target);
    cargo::output(package.current_dir(checkout))?;

    for name in NAMES {
        let folder = destination.join(name);
        fs::create_dir_all(&folder)?;
        let mut tar = Command::new("tar");
        tar.args(["--extract", "--gzip", "--strip-components=1", "--file"]);
        tar.arg(target.join(format!("package/{name}-{VERSION}.crate")));
        cargo::output(tar.current_dir(&folder))?;
    }
    Ok(())
}

/// Fails unless the unpacked package has what a registry shows, and the texts of its licences.
pub fn check_metadata(folder: &Path) -> Result<()> {
    let mut metadata = Command::new("cargo");
    metadata.args(["metadata", "--no-deps", "--format-version=1"]);
    let metadata: Value = serde_json::from_str(&cargo::output(metadata.current_dir(folder))?)?;
    let package = &metadata["packages"][0];
    for field in ["description", "license", "readme", "rust_version"] {
        ensure!(package[field].is_string(), "it has no {field}");
    }
    for field in ["keywords", "categories"] {
        // The limit is that of crates.io.
        let count = package[field].as_array().map_or(0, Vec::len);
        ensure!((1..=5).contains(&count), "it has {count} {field}");
    }
    for licence in ["LICENSE-APACHE", "LICENSE-MIT"] {
        let text = fs::read(folder.join(licence)).with_context(|| format!("no {licence}"))?;
        let is_whole = text == fs::read(cargo::root().join(licence))?;
        ensure!(is_whole, "its {licence} is not the repository's");
    }
    Ok(())
}
