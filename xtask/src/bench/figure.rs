//! The kinds of number that the benchmark reports.

#[derive(Clone, Copy)]
pub enum Memory {
    Flash,
    Ram,
}

#[derive(Clone, Copy)]
pub enum Figure {
    /// Bytes more than the hand-spawned build.
    Net(Memory),
    /// Bytes more than the same contender's plain graph.
    Added(Memory),
    /// The sum of these windows.
    Instructions(&'static [&'static str]),
    /// A window, less an empty one.
    Call(&'static str),
    /// The same, for a call that only Chancery has.
    OwnCall(&'static str),
    /// A call that a worker timed.
    Stopwatch(&'static str),
    /// Instructions until a worker begins its first poll.
    ToLastStart(&'static str),
    Millis(&'static str),
    /// Instructions more than a poll of a task spawned by hand.
    SupervisionPerPoll,
    TracingPerPoll,
    /// The stack's high-water mark.
    Stack,
    LongestSection,
    CleanBuild,
    Rebuild,
    /// A figure, as a multiple of itself on a smaller graph.
    Growth {
        of: &'static Figure,
        from_nodes: usize,
    },
}

impl Figure {
    /// Whether tasks spawned by hand have a figure to show beside the supervisors'.
    pub fn has_baseline(self) -> bool {
        matches!(
            self,
            Self::Stack | Self::LongestSection | Self::CleanBuild | Self::Rebuild
        )
    }

    /// Whether a supervisor could halve it. A wait has the workers' own time as its floor.
    pub fn is_cost(self) -> bool {
        !matches!(self, Self::Millis(_) | Self::Growth { .. })
    }

    /// Whether every run gives the same number.
    pub fn is_repeatable(self) -> bool {
        !matches!(self, Self::CleanBuild | Self::Rebuild)
    }

    pub fn unit(self) -> &'static str {
        match self {
            Self::Net(_) | Self::Added(_) | Self::Stack => " B",
            Self::Millis(_) => " ms",
            Self::CleanBuild | Self::Rebuild => " s",
            Self::Growth { .. } => "x",
            _ => "",
        }
    }

    pub fn number(self, value: f64) -> String {
        match self {
            Self::SupervisionPerPoll
            | Self::TracingPerPoll
            | Self::Millis(_)
            | Self::CleanBuild
            | Self::Rebuild => {
                format!("{value:.1}")
            }
            Self::Growth { .. } => format!("{value:.2}"),
            _ => with_commas(value),
        }
    }

    pub fn with_unit(self, value: f64) -> String {
        self.number(value) + self.unit()
    }
}

/// Rounds down, so that a bound is shown as the highest whole figure that meets it.
fn with_commas(value: f64) -> String {
    let mut text = value.floor().abs().to_string();
    for position in (1..text.len()).rev().skip(2).step_by(3) {
        text.insert(position, ',');
    }
    if value < 0.0 {
        format!("-{text}")
    } else {
        text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thousands_are_separated() {
        let shown = [0.0, 999.9, 1000.0, -123_456.0, 1_234_567.0].map(with_commas);
        assert_eq!(shown, ["0", "999", "1,000", "-123,456", "1,234,567"]);
    }
}
