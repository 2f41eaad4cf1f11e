//! A target that is known to run the firmware, from which samples are taken.

use std::ops::{ControlFlow, Range};
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::sample::Sample;
use super::target::{self, Image, Piece, Target};
use super::watched::Watched;

pub struct Session<'a> {
    target: Box<dyn Target>,
    graphs: Vec<Watched<'a>>,
    ranges: Vec<Range<u64>>,
    checks: Box<dyn Iterator<Item = Piece<'a>> + 'a>,
    last_reading: Instant,
    /// Has a message when the user wants the command to end.
    signals: Receiver<()>,
}

impl<'a> Session<'a> {
    /// `None` if a signal came first.
    pub fn begin(
        mut target: Box<dyn Target>,
        graphs: Vec<Watched<'a>>,
        image: &'a Image,
        signals: Receiver<()>,
    ) -> Result<Option<Self>> {
        for piece in image.large_pieces() {
            if signals.try_recv().is_ok() {
                return Ok(None);
            }
            piece.check(&target.read(std::slice::from_ref(&piece.range))?)?;
        }
        Ok(Some(Self {
            target,
            ranges: target::merged(graphs.iter().flat_map(Watched::ranges).collect()),
            graphs,
            checks: Box::new(image.small_pieces()),
            last_reading: Instant::now(),
            signals,
        }))
    }

    pub fn sample(&mut self) -> Result<Sample<'a>> {
        let check = self.checks.next();
        let mut ranges = self.ranges.clone();
        ranges.extend(check.as_ref().map(|piece| piece.range.clone()));
        let reading = self.target.read(&ranges)?;
        if let Some(piece) = check {
            piece.check(&reading)?;
        }
        let earlier = std::mem::replace(&mut self.last_reading, Instant::now());
        let ran = (self.last_reading - earlier).saturating_sub(reading.halted);
        let graphs = self.graphs.iter_mut().map(|watched| {
            Ok((
                watched.graph.name.as_str(),
                watched.interpret(&reading, ran)?,
            ))
        });
        Ok(Sample {
            graphs: graphs.collect::<Result<_>>()?,
            halted: reading.halted,
        })
    }

    /// Breaks off at a signal.
    pub fn wait(&self, duration: Duration) -> ControlFlow<()> {
        match self.signals.recv_timeout(duration) {
            Ok(()) => ControlFlow::Break(()),
            Err(_) => ControlFlow::Continue(()),
        }
    }
}
