//! Reads a target through a debug probe, with probe-rs.

use std::ops::Range;
use std::time::Duration;

use anyhow::{Context, Result};
use probe_rs::{MemoryInterface, Session, SessionConfig};

use super::target::{Reading, Target, length};

pub struct Probe(Session);

impl Probe {
    /// Uses the first probe. The default permissions allow no erasing.
    pub fn attach(chip: &str) -> Result<Self> {
        let session = Session::auto_attach(chip, SessionConfig::default());
        Ok(Self(
            session.with_context(|| format!("cannot attach to {chip}"))?,
        ))
    }
}

impl Target for Probe {
    fn read(&mut self, ranges: &[Range<u64>]) -> Result<Reading> {
        let mut core = self
            .0
            .core(0)
            .context("the connection to the probe was lost")?;
        let mut blocks = Vec::new();
        for range in ranges {
            let mut bytes = vec![0; length(range)];
            core.read(range.start, &mut bytes)
                .with_context(|| format!("the probe cannot read {:#x}", range.start))?;
            blocks.push((range.start, bytes));
        }
        let halted = Duration::ZERO;
        Ok(Reading { blocks, halted })
    }
}
