//! `cargo xtask outside`: follows the manual in an empty folder, as a new user would: with the built
//! packages, a git URL and a checkout. No lock file is there, so every dependency resolves afresh.

mod manual;
mod packages;
mod source;

use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, bail};
use clap::Args;

use crate::tally::Tally;
use crate::{cargo, emulator};
use manual::Step;
use source::Source;

const PAGES: [&str; 2] = ["docs/getting-started.md", "docs/from-embassy-supervisor.md"];
/// For one command. Installing the tool on a busy machine takes minutes.
const TIME_LIMIT: &str = "15m";
/// The exit code of `timeout` when the limit is reached.
const TIMED_OUT: i32 = 124;

#[derive(Args)]
pub struct Options {
    /// Leaves the folder in place, and prints its path.
    #[arg(long)]
    keep: bool,
}

pub fn run(options: &Options) -> Result<()> {
    emulator::require_qemu()?;
    cargo::require_target("thumbv7m-none-eabi")?;
    let mut scratch = tempfile::tempdir()?;
    scratch.disable_cleanup(options.keep);
    let scratch = scratch.path();
    if options.keep {
        println!("working in {}", scratch.display());
    }

    // Only this source's reader has the checkout beside it, so no other can use it by chance.
    let checkout = scratch.join(Source::Checkout.name()).join("chancery");
    let unpacked = scratch.join("unpacked");
    source::snapshot(&checkout).context("cannot copy the working tree")?;
    packages::build(&checkout, &unpacked).context("cannot package the crates")?;

    let mut tally = Tally::default();
    for name in packages::NAMES {
        let complete = packages::check_metadata(&unpacked.join(name));
        tally.record(&format!("the package {name} is complete"), complete);
    }
    // Cargo looks for the tool's configuration above the tool's package, not above the reader.
    let packages = Source::Packages(unpacked.clone());
    packages.configure(&unpacked)?;
    let url = format!("file://{}", checkout.display());
    for source in [packages, Source::Git(url), Source::Checkout] {
        let reader = Reader {
            folder: &scratch.join(source.name()),
            build_folder: &scratch.join("build"),
            source: &source,
        };
        source.configure(reader.folder)?;
        for page in PAGES {
            let followed = reader.follow(page, &mut tally);
            followed.with_context(|| format!("cannot follow {page}"))?;
        }
    }
    tally.finish()
}

struct Reader<'a> {
    folder: &'a Path,
    /// For intermediate files. The readers share it, so other projects' crates are compiled once.
    build_folder: &'a Path,
    source: &'a Source,
}

impl Reader<'_> {
    fn follow(&self, page: &str, tally: &mut Tally) -> Result<()> {
        let page = fs::read_to_string(cargo::root().join(page))?;
        for step in manual::steps(&page)? {
            match step {
                Step::Write { path, text } => {
                    let path = self.folder.join(path);
                    fs::create_dir_all(path.parent().context("a file has a folder")?)?;
                    fs::write(path, self.source.rewrite(text))?;
                }
                Step::Run { command, prints } => {
                    let command = self.source.rewrite(command);
                    let output = self.run(&command);
                    tally.record(
                        &format!("{}: {command}", self.source.name()),
                        output.and_then(|output| manual::check_output(&output, &prints)),
                    );
                }
            }
        }
        Ok(())
    }

    /// Returns what a terminal would show.
    fn run(&self, command: &str) -> Result<String> {
        let installed = self.folder.join("installed");
        let path = env::var_os("PATH").context("PATH is not set")?;
        let path = [installed.join("bin")]
            .into_iter()
            .chain(env::split_paths(&path));

        let mut shell = Command::new("timeout");
        shell.args([TIME_LIMIT, "sh", "-c", &format!("exec 2>&1; {command}")]);
        shell.current_dir(self.folder).stdin(Stdio::null());
        for setting in ["CARGO_ENCODED_RUSTFLAGS", "CARGO_TARGET_DIR", "RUSTFLAGS"] {
            shell.env_remove(setting);
        }
        shell.env("PATH", env::join_paths(path)?);
        shell.env("CARGO_INSTALL_ROOT", &installed);
        shell.env("CARGO_BUILD_BUILD_DIR", self.build_folder);
        // Neither would be used, and both take time.
        shell.env("CARGO_INCREMENTAL", "0");
        shell.env("CARGO_PROFILE_DEV_DEBUG", "false");

        let output = shell.output().context("cannot run `timeout`")?;
        let text = String::from_utf8_lossy(&output.stdout).into_owned();
        match output.status.code() {
            Some(0) => Ok(text),
            Some(TIMED_OUT) => bail!("it did not end within {TIME_LIMIT}\n{text}"),
            _ => bail!("it ended with {}\n{text}", output.status),
        }
    }
}
