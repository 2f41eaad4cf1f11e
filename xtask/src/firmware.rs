//! Finds the crates and programs of the firmware workspace. firmware/Cargo.toml describes their metadata.

use std::collections::BTreeMap;
use std::process::Command;

use anyhow::{Context, Result};
use serde::Deserialize;

use crate::cargo;
use crate::emulator::Machine;

/// One thing to compile: a library with some features, a binary or an example.
pub struct Unit {
    pub package: String,
    pub target: String,
    pub kind: Kind,
    pub features: Vec<String>,
    /// How its package is tested, if it is.
    pub tests: Option<Tests>,
}

#[derive(PartialEq, Eq)]
pub enum Kind {
    Library,
    Binary(String),
    Example(String),
}

#[derive(Clone, Copy, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "kebab-case")]
pub enum Tests {
    Build,
    /// A program for mps2-an385, whose log `defmt` decodes.
    Defmt,
    /// An echo server for mps2-an521, which `echo` talks to.
    Echo,
    #[serde(untagged)]
    RunOn(Machine),
}

impl Unit {
    pub fn name(&self) -> String {
        match &self.kind {
            Kind::Binary(name) | Kind::Example(name) => format!("{}::{name}", self.package),
            Kind::Library if self.features.is_empty() => self.package.clone(),
            Kind::Library => format!("{}+{}", self.package, self.features.join("+")),
        }
    }

    /// `cargo SUBCOMMAND` for this unit alone, so that no other's features reach it.
    pub fn cargo(&self, subcommand: &str) -> Command {
        let mut command = cargo::cross_build("firmware", subcommand, &self.target);
        command.args(["--package", &self.package]);
        command.args(["--features", &self.features.join(",")]);
        match &self.kind {
            Kind::Library => command.arg("--lib"),
            Kind::Binary(name) => command.args(["--bin", name]),
            Kind::Example(name) => command.args(["--example", name]),
        };
        command
    }
}

#[derive(Deserialize)]
struct Workspace {
    packages: Vec<Package>,
}

#[derive(Deserialize)]
struct Package {
    name: String,
    targets: Vec<CargoTarget>,
    features: BTreeMap<String, Vec<String>>,
    metadata: serde_json::Value,
}

#[derive(Deserialize)]
struct CargoTarget {
    name: String,
    kind: Vec<String>,
    #[serde(default, rename = "required-features")]
    required_features: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    target: String,
    tests: Option<Tests>,
}

pub fn units() -> Result<Vec<Unit>> {
    let mut metadata = cargo::command("firmware", "metadata");
    let metadata = cargo::output(metadata.args(["--no-deps", "--format-version", "1"]))?;
    let workspace: Workspace = serde_json::from_str(&metadata)?;

    let mut units = Vec::new();
    for package in workspace.packages {
        let settings = Settings::deserialize(&package.metadata["xtask"]).with_context(|| {
            format!(
                "{} needs a valid [package.metadata.xtask]: see firmware/Cargo.toml",
                package.name
            )
        })?;
        let unit = |kind: Kind, features: Vec<String>| Unit {
            package: package.name.clone(),
            target: settings.target.clone(),
            kind,
            features,
            tests: settings.tests,
        };
        for target in package.targets {
            let kind = match target.kind.first().map(String::as_str) {
                Some("lib") => Kind::Library,
                Some("bin") => Kind::Binary(target.name),
                Some("example") => Kind::Example(target.name),
                _ => continue,
            };
            units.push(unit(kind, target.required_features));
        }
        if settings.tests == Some(Tests::Build) {
            let features = package.features.into_keys();
            units.extend(features.map(|feature| unit(Kind::Library, vec![feature])));
        }
    }
    Ok(units)
}
