//! The places that a user can take Chancery from. The manual is written for a checkout.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use super::packages::{NAMES, VERSION};
use crate::cargo;

pub enum Source {
    /// The folder `chancery`, beside the user's own.
    Checkout,
    /// A folder of unpacked packages, which stand in for the registry's.
    Packages(PathBuf),
    /// The URL of a repository.
    Git(String),
}

impl Source {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Checkout => "checkout",
            Self::Packages(_) => "packages",
            Self::Git(_) => "git",
        }
    }

    /// Makes this source known to every Cargo command under `folder`.
    pub fn configure(&self, folder: &Path) -> Result<()> {
        let Self::Packages(packages) = self else {
            return Ok(());
        };
        let mut patch = String::from("[patch.crates-io]\n");
        for name in NAMES {
            patch += &format!("{name}.path = {:?}\n", packages.join(name));
        }
        fs::create_dir_all(folder.join(".cargo"))?;
        Ok(fs::write(folder.join(".cargo/config.toml"), patch)?)
    }

    /// A file or a command of the manual, with this source in place of the checkout.
    pub fn rewrite(&self, text: &str) -> String {
        // An optimised tool does the same, and takes several times as long to build.
        let text = text.replace("cargo install", "cargo install --debug");
        let (dependency, tool) = match self {
            Self::Checkout => return text,
            Self::Packages(packages) => (
                format!("version = {VERSION:?}"),
                format!("--path {:?}", packages.join("cargo-chancery")),
            ),
            Self::Git(url) => (
                format!("git = {url:?}"),
                format!("--git {url:?} cargo-chancery"),
            ),
        };
        let mut text = text.replace("--path chancery/crates/cargo-chancery", &tool);
        for name in NAMES {
            let path = format!("path = \"../chancery/crates/{name}\"");
            text = text.replace(&path, &dependency);
        }
        text
    }
}

/// Makes `checkout` a new repository of the working tree's files, committed or not.
pub fn snapshot(checkout: &Path) -> Result<()> {
    fs::create_dir_all(checkout)?;
    let git = |work_tree: &Path, arguments: &[&str]| {
        let mut git = Command::new("git");
        git.env("GIT_DIR", checkout.join(".git"));
        git.env("GIT_CONFIG_GLOBAL", "/dev/null");
        git.args(["-c", "user.name=xtask", "-c", "user.email="]);
        cargo::output(git.args(arguments).current_dir(work_tree)).map(drop)
    };
    git(checkout, &["init"])?;
    git(cargo::root(), &["add", "--all"])?;
    git(cargo::root(), &["commit", "--message=Snapshot"])?;
    git(checkout, &["reset", "--hard"])
}
