//! `cargo chancery top`: what each node of a running target is doing.

mod gdb;
#[cfg(feature = "probe-rs")]
mod probe;
mod sample;
mod screen;
mod session;
mod target;
mod watched;

use std::io::{self, IsTerminal};
use std::sync::mpsc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::Args;

use self::sample::Order;
use self::session::Session;
use self::target::{Image, Target};
use self::watched::Watched;
use crate::firmware::Source;

const MIN_INTERVAL: Duration = Duration::from_millis(10);
const MAX_INTERVAL: Duration = Duration::from_secs(3600);

#[derive(Args)]
pub struct Options {
    #[command(flatten)]
    source: Source,
    #[command(flatten)]
    connection: Connection,
    /// Prints one sample and ends. So does a table that goes to no terminal.
    #[arg(long)]
    once: bool,
    /// Prints a line of JSON for each sample.
    #[arg(long)]
    json: bool,
    /// The time between samples, over which CPU shares are taken.
    #[arg(long, default_value = "1s", value_parser = interval)]
    interval: Duration,
}

#[derive(Args)]
#[group(required = true, multiple = false)]
struct Connection {
    /// Reads through this GDB server: QEMU, OpenOCD, J-Link or probe-rs.
    #[arg(long, value_name = "[HOST:]PORT")]
    gdb: Option<String>,
    /// Reads this chip through a debug probe, while it runs. Needs the `probe-rs` feature.
    #[arg(long)]
    chip: Option<String>,
}

fn interval(text: &str) -> Result<Duration> {
    let interval = humantime::parse_duration(text)?;
    let allowed = (MIN_INTERVAL..=MAX_INTERVAL).contains(&interval);
    ensure!(allowed, "it must be from 10ms to 1h");
    Ok(interval)
}

impl Connection {
    fn open(&self) -> Result<Box<dyn Target>> {
        match (&self.gdb, &self.chip) {
            (Some(address), _) => Ok(Box::new(gdb::Gdb::connect(address)?)),
            #[cfg(feature = "probe-rs")]
            (None, Some(chip)) => Ok(Box::new(probe::Probe::attach(chip)?)),
            _ => anyhow::bail!("--chip needs cargo-chancery built with `--features probe-rs`"),
        }
    }
}

pub fn run(options: &Options) -> Result<()> {
    let firmware = options.source.open()?;
    ensure!(
        firmware.is_little_endian,
        "a big-endian target cannot be read"
    );
    let graphs: Vec<Watched<'_>> = (firmware.graphs.iter())
        .map(|graph| Watched::new(graph, &firmware.statics))
        .collect::<Result<_>>()?;
    let image = Image(firmware.image()?);

    // A signal must not end the process while the target is halted.
    let (signalled, signals) = mpsc::channel();
    ctrlc::set_handler(move || signalled.send(()).unwrap_or_default())
        .context("cannot catch Ctrl-C")?;
    let target = options.connection.open()?;
    let Some(mut session) = Session::begin(target, graphs, &image, signals)? else {
        return interrupted(options);
    };
    if options.once || options.json || !io::stdout().is_terminal() {
        return print_samples(&mut session, options);
    }
    let title = options.source.elf.file_name().unwrap_or_default();
    screen::run(&mut session, title.display().to_string(), options.interval)
}

fn print_samples(session: &mut Session<'_>, options: &Options) -> Result<()> {
    let mut sample = session.sample()?;
    // A share of the CPU takes two samples.
    let mut is_complete = !sample.is_traced();
    loop {
        if is_complete {
            let is_read = crate::print(&match options.json {
                true => sample.json(),
                false => sample.table(Order::Graph).render(),
            })?;
            if options.once || !options.json || !is_read {
                return Ok(());
            }
        }
        if session.wait(options.interval).is_break() {
            return interrupted(options);
        }
        (sample, is_complete) = (session.sample()?, true);
    }
}

/// A signal is the normal end of a stream of samples, but not of a command that owes one.
fn interrupted(options: &Options) -> Result<()> {
    ensure!(options.json && !options.once, "interrupted");
    Ok(())
}
