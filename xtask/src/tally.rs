//! Reports a series of checks, each as it ends, without stopping at a failure.

use anyhow::{Result, ensure};

#[derive(Default)]
pub struct Tally {
    passed: usize,
    failed: Vec<String>,
}

impl Tally {
    pub fn record(&mut self, name: &str, result: Result<()>) {
        match result {
            Ok(()) => {
                println!("{name} ... ok");
                self.passed += 1;
            }
            Err(error) => {
                println!("{name} ... FAILED");
                for line in format!("{error:#}").lines() {
                    println!("    {line}");
                }
                self.failed.push(name.to_owned());
            }
        }
    }

    /// Prints the closing line, and fails if any check did.
    pub fn finish(self) -> Result<()> {
        println!("\n{} passed, {} failed", self.passed, self.failed.len());
        ensure!(self.failed.is_empty(), "failed: {}", self.failed.join(", "));
        Ok(())
    }
}
