//! Turns a row's figure into a number, building and running each firmware at most once.

use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, Mutex, OnceLock};

use anyhow::Result;

use super::case::{Case, Measurement, Output};
use super::compile::{self, CompileTimes};
use super::contender::Contender;
use super::elf::Size;
use super::figure::{Figure, Memory};
use super::scenario::{CYCLE, Scenario, TRACED, UNTRACED};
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

/// A result for each case, which the first thread to ask works out.
struct Memo<T>(Mutex<HashMap<Case, Arc<OnceLock<Reading<T>>>>>);

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: Clone> Memo<T> {
    fn get(&self, case: Case, work_out: impl FnOnce() -> Reading<T>) -> Reading<T> {
        let cell = Arc::clone(
            self.0
                .lock()
                .expect("nothing panics under it")
                .entry(case)
                .or_default(),
        );
        cell.get_or_init(work_out).clone()
    }
}

#[derive(Default)]
pub struct Lab {
    measurements: Memo<Arc<Measurement>>,
    compile_times: Memo<CompileTimes>,
}

impl Lab {
    /// Reads `figure` from `case`, and from the firmwares that it is compared with.
    pub fn read(&self, figure: Figure, case: Case) -> Reading {
        let by_hand = case.contender == Contender::ByHand;
        if case.scenario.entry(case.contender).is_none() || by_hand && !figure.has_baseline() {
            return Err(Gap::NotMeasured);
        }
        let of = |scenario: &'static Scenario| Case { scenario, ..case };
        let baseline = |case: Case| Case {
            contender: Contender::ByHand,
            ..case
        };
        let per_poll = |more: Case, less: Case| {
            let relay = |case| self.output(case, |output| Ok(output.window("relay")?.instructions));
            Ok((relay(more)? - relay(less)?) / RELAY_POLLS as f64)
        };
        match figure {
            Figure::Net(memory) => {
                Ok(self.size(memory, case)? - self.size(memory, baseline(case))?)
            }
            Figure::Added(memory) => Ok(self.size(memory, case)? - self.size(memory, of(&CYCLE))?),
            Figure::Instructions(names) => self.output(case, |output| {
                names
                    .iter()
                    .map(|name| Ok(output.window(name)?.instructions))
                    .sum()
            }),
            Figure::Call(name) => self.output(case, |output| output.call(name)),
            Figure::OwnCall(_) if case.contender != Contender::Chancery => Err(Gap::NotMeasured),
            Figure::OwnCall(name) => self.read(Figure::Call(name), case),
            Figure::Stopwatch(name) => {
                self.output(case, |output| output.span(name, "empty-stopwatch"))
            }
            Figure::ToLastStart(name) => self.output(case, |output| {
                Ok(output.window(name)?.instructions_to_last_start)
            }),
            Figure::Millis(name) => self.output(case, |output| Ok(output.window(name)?.millis)),
            Figure::SupervisionPerPoll => per_poll(case, baseline(of(&UNTRACED))),
            Figure::TracingPerPoll => per_poll(of(&TRACED), of(&UNTRACED)),
            Figure::Stack => self.output(case, |output| Ok(output.note("stack")?.into())),
            Figure::LongestSection => self.output(case, |output| {
                output.span("longest-section", "empty-section")
            }),
            Figure::CleanBuild => self
                .compile(case)?
                .clean(case.nodes)
                .ok_or(Gap::NotMeasured),
            Figure::Rebuild => self
                .compile(case)?
                .rebuild(case.nodes)
                .ok_or(Gap::NotMeasured),
            Figure::Growth { of, from_nodes } => {
                let nodes = from_nodes;
                Ok(self.read(*of, case)? / self.read(*of, Case { nodes, ..case })?)
            }
        }
    }

    /// The firmwares that were built and run, by name.
    pub fn measurements(&self) -> Vec<(Case, Arc<Measurement>)> {
        let cells = self.measurements.0.lock().expect("nothing panics under it");
        let mut made: Vec<(Case, Arc<Measurement>)> = cells
            .iter()
            .filter_map(|(case, cell)| Some((*case, cell.get()?.clone().ok()?)))
            .collect();
        made.sort_by_key(|(case, _)| case.name());
        made
    }

    fn size(&self, memory: Memory, case: Case) -> Reading {
        let Size { flash, ram } = self.measure(case)?.size;
        Ok(match memory {
            Memory::Flash => flash as f64,
            Memory::Ram => ram as f64,
        })
    }

    fn output(&self, case: Case, pick: impl FnOnce(&Output) -> Result<f64>) -> Reading {
        pick(&self.measure(case)?.output).map_err(explain(case, Gap::RunFailed))
    }

    fn measure(&self, case: Case) -> Reading<Arc<Measurement>> {
        self.measurements.get(case, || {
            eprintln!("bench/target/cases/{}.elf", case.name());
            let elf = case.build().map_err(explain(case, Gap::BuildFailed))?;
            Measurement::of(elf)
                .map(Arc::new)
                .map_err(explain(case, Gap::RunFailed))
        })
    }

    fn compile(&self, case: Case) -> Reading<CompileTimes> {
        // One measurement covers every size.
        let case = Case {
            nodes: compile::SIZES[0],
            ..case
        };
        self.compile_times.get(case, || {
            eprintln!("{}", case.name());
            CompileTimes::of(case).map_err(explain(case, Gap::BuildFailed))
        })
    }
}

fn explain(case: Case, gap: Gap) -> impl Fn(anyhow::Error) -> Gap {
    const LINES_SHOWN: usize = 40;
    move |error| {
        let message = format!("{} {gap}: {error:#}", case.name());
        for line in message.lines().take(LINES_SHOWN) {
            eprintln!("    {line}");
        }
        gap
    }
}
