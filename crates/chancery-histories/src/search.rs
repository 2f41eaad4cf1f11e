//! Draws histories, and plays each in a child process.

use std::cell::RefCell;
use std::io::Write;
use std::process::{Command, Output, Stdio};

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use proptest::strategy::Strategy;
use proptest::test_runner::{Config, RngSeed, TestCaseError, TestError, TestRunner};

use crate::counts::{Counter, Counts};
use crate::history::History;
use crate::strategy;

/// A search of this size that never meets something has stopped testing it.
const ENOUGH_TO_MEET_EVERYTHING: u64 = 10_000;
/// A history that spins takes seconds to fail, each time.
const SHRINK_MILLIS: u32 = 20_000;

#[derive(Args)]
pub struct Options {
    /// Stops once this many operations have been played.
    #[arg(long)]
    operations: u64,
    /// The same seed gives the same histories.
    #[arg(long)]
    seed: u64,
    /// How many attempts to make at shrinking a history that fails.
    #[arg(long, default_value_t = 2_000)]
    shrink_attempts: u32,
}

pub fn run(options: &Options) -> Result<()> {
    let mut runner = TestRunner::new(Config {
        rng_seed: RngSeed::Fixed(options.seed),
        max_shrink_iters: options.shrink_attempts,
        max_shrink_time: SHRINK_MILLIS,
        failure_persistence: None,
        ..Config::default()
    });
    let histories = strategy::history();
    let total: RefCell<Counts> = RefCell::default();
    while total.borrow().get(Counter::Operations) < options.operations {
        let tree = histories
            .new_tree(&mut runner)
            .map_err(anyhow::Error::msg)?;
        let outcome = runner.run_one(tree, |history| {
            let counts =
                play(&history).map_err(|error| TestCaseError::fail(format!("{error:#}")))?;
            total.borrow_mut().merge(counts);
            Ok(())
        });
        match outcome {
            Ok(_) => {}
            Err(TestError::Abort(reason)) => bail!("{reason}"),
            Err(TestError::Fail(report, history)) => bail!(
                "{report}\nTo replay it, give this to `chancery-histories play`, built for {} Hz:\n{}",
                embassy_time::TICK_HZ,
                serde_json::to_string(&history)?
            ),
        }
    }
    let total: Counts = total.into_inner();
    for (counter, label) in Counter::ALL {
        let is_due: bool = options.operations >= ENOUGH_TO_MEET_EVERYTHING;
        ensure!(
            total.get(counter) > 0 || !is_due,
            "the search counted 0 {label}"
        );
    }
    println!("{} Hz: {total}", embassy_time::TICK_HZ);
    Ok(())
}

fn play(history: &History) -> Result<Counts> {
    let mut child = Command::new(std::env::current_exe()?)
        .arg("play")
        .env_remove("CHANCERY_SEED")
        // Printing one for each attempt would slow the shrinking.
        .env("RUST_BACKTRACE", "0")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()?;
    let mut input = child.stdin.take().context("it is piped")?;
    input.write_all(&serde_json::to_vec(history)?)?;
    drop(input);
    let Output {
        status,
        stdout,
        stderr,
    } = child.wait_with_output()?;
    ensure!(status.success(), "{}", String::from_utf8_lossy(&stderr));
    Ok(serde_json::from_slice(&stdout)?)
}
