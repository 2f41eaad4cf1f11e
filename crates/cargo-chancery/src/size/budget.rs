//! Limits on RAM, for CI.

use std::str::FromStr;

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::Report;
use super::account::Kind;
use crate::firmware::is_suffix;

#[derive(Clone)]
pub struct Budget {
    /// A node or a pool. `None` stands for the total.
    name: Option<String>,
    bytes: u64,
}

impl FromStr for Budget {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let (name, size) = match text.split_once('=') {
            Some((name, size)) => (Some(name.trim().to_owned()), size),
            None => (None, text),
        };
        Ok(Self {
            name,
            bytes: bytes(size)?,
        })
    }
}

/// As in a linker script, `4K` is 4,096 bytes.
pub fn bytes(size: &str) -> Result<u64> {
    let parser = parse_size::Config::new().with_binary();
    let parsed = parser.parse_size(size.trim());
    parsed.map_err(|_| anyhow!("{size:?} is not a size such as 1500 or 24K"))
}

impl Budget {
    /// What to complain of, if it is exceeded.
    pub fn excess(&self, report: &Report) -> Result<Option<String>> {
        let Some(name) = &self.name else {
            return Ok(excess("the total", report.total, self.bytes));
        };
        // Either as the graph declares it or as it is printed.
        let wanted = name.to_lowercase().replace('_', "-");
        let mut entries = report.entries.iter().filter(|entry| {
            let path = format!(
                "{}::{}",
                entry.graph.as_deref().unwrap_or_default(),
                entry.name
            );
            matches!(entry.kind, Kind::Node | Kind::Pool)
                && is_suffix(&wanted, &path.to_lowercase().replace('_', "-"))
        });
        let entry = (entries.next())
            .with_context(|| format!("there is no node or pool {name} to hold to a budget"))?;
        if entries.next().is_some() {
            bail!("several graphs have a {name}: write its budget as MODULE::{name}=SIZE");
        }
        ensure!(
            entry.task.is_some(),
            "the file does not say which task is {name}'s, so only the total can have a budget"
        );
        Ok(excess(name, entry.total(), self.bytes))
    }
}

pub fn excess(what: &str, used: u64, budget: u64) -> Option<String> {
    let over = used.checked_sub(budget).filter(|&over| over != 0)?;
    Some(format!(
        "{what} is {used} bytes, {over} over its budget of {budget}"
    ))
}
