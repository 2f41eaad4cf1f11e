//! Makes a module of each page, so that a new page is tested without being listed anywhere.

use std::fmt::Write as _;
use std::path::{Path, PathBuf};
use std::{env, fs};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let package: PathBuf = env::var("CARGO_MANIFEST_DIR")?.into();
    let docs: &Path = package.parent().ok_or("the package is not in docs/")?;
    let readme: PathBuf = docs.with_file_name("README.md");
    println!("cargo::rerun-if-changed={}", docs.display());
    println!("cargo::rerun-if-changed={}", readme.display());

    let mut pages: Vec<PathBuf> = vec![readme];
    for entry in fs::read_dir(docs)? {
        pages.push(entry?.path());
    }
    pages.retain(|path| path.is_file() && path.extension().is_some_and(|it| it == "md"));
    // Its examples need the trace hooks, so tests/tracing runs them.
    pages.retain(|path| !path.ends_with("tracing.md"));
    pages.sort();

    let mut modules = String::new();
    for page in &pages {
        let stem = page.file_stem().unwrap_or_default().to_string_lossy();
        let name: String = stem.to_lowercase().replace(['-', '.'], "_");
        writeln!(modules, "#[doc = include_str!({page:?})] mod r#{name} {{}}")?;
    }
    fs::write(Path::new(&env::var("OUT_DIR")?).join("pages.rs"), modules)?;
    Ok(())
}
