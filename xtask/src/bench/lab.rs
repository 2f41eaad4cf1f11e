//! Turns a row's figure into a number, building and running each firmware at most once.

use std::fmt;
use std::rc::Rc;

use super::case::{Case, Measurement};
use super::elf::Size;
use super::rows::{Figure, Memory};
use super::scenario::{CYCLE, Contender, Scenario, TRACED, UNTRACED};
use super::source::RELAY_POLLS;

/// Why there is no number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gap {
    /// The contender cannot do this, or was not selected.
    NotMeasured,
    BuildFailed,
    RunFailed,
}

impl fmt::Display for Gap {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::NotMeasured => "-",
            Self::BuildFailed => "failed to build",
            Self::RunFailed => "failed to run",
        })
    }
}

pub type Reading<T = f64> = Result<T, Gap>;

#[derive(Default)]
pub struct Lab {
    /// In the order in which they were made.
    pub measurements: Vec<(Case, Reading<Rc<Measurement>>)>,
}

impl Lab {
    /// Reads `figure` from `case`, and from the firmwares that it is compared with.
    pub fn read(&mut self, figure: Figure, case: Case) -> Reading {
        let of = |scenario: &'static Scenario| Case { scenario, ..case };
        match figure {
            Figure::Net(_) if case.contender == Contender::ByHand => Err(Gap::NotMeasured),
            Figure::Net(memory) => {
                let contender = Contender::ByHand;
                Ok(self.size(memory, case)? - self.size(memory, Case { contender, ..case })?)
            }
            Figure::Added(memory) => Ok(self.size(memory, case)? - self.size(memory, of(&CYCLE))?),
            Figure::Instructions(names) => names
                .iter()
                .map(|name| self.timing(case, name, |window| window.instructions))
                .sum(),
            Figure::ToLastStart(name) => {
                self.timing(case, name, |window| window.instructions_to_last_start)
            }
            Figure::Millis(name) => self.timing(case, name, |window| window.millis),
            Figure::TracingPerPoll => {
                let relay = Figure::Instructions(&["relay"]);
                let added = self.read(relay, of(&TRACED))? - self.read(relay, of(&UNTRACED))?;
                Ok(added / RELAY_POLLS as f64)
            }
            Figure::Growth { of, from_nodes } => {
                let nodes = from_nodes;
                Ok(self.read(*of, case)? / self.read(*of, Case { nodes, ..case })?)
            }
        }
    }

    fn size(&mut self, memory: Memory, case: Case) -> Reading {
        let Size { flash, ram } = self.measure(case)?.size;
        Ok(match memory {
            Memory::Flash => flash as f64,
            Memory::Ram => ram as f64,
        })
    }

    fn timing(&mut self, case: Case, name: &str, pick: fn(&super::case::Window) -> f64) -> Reading {
        // Tasks spawned by hand do nothing in the later windows.
        if case.contender == Contender::ByHand && name != "boot" {
            return Err(Gap::NotMeasured);
        }
        let measurement = self.measure(case)?;
        let window = measurement.window(name).map_err(explain(Gap::RunFailed))?;
        Ok(pick(window))
    }

    fn measure(&mut self, case: Case) -> Reading<Rc<Measurement>> {
        case.scenario
            .entry(case.contender)
            .ok_or(Gap::NotMeasured)?;
        if let Some((_, known)) = self.measurements.iter().find(|(known, _)| *known == case) {
            return known.clone();
        }
        eprintln!("bench/target/cases/{}.elf", case.name());
        let measurement = case
            .build()
            .map_err(explain(Gap::BuildFailed))
            .and_then(|elf| Measurement::of(elf).map_err(explain(Gap::RunFailed)))
            .map(Rc::new);
        self.measurements.push((case, measurement.clone()));
        measurement
    }
}

fn explain(gap: Gap) -> impl Fn(anyhow::Error) -> Gap {
    const LINES_SHOWN: usize = 40;
    move |error| {
        let message = format!("{gap}: {error:#}");
        for line in message.lines().take(LINES_SHOWN) {
            eprintln!("    {line}");
        }
        gap
    }
}
