//! Judges a row's figures.

use super::contender::Contender;
use super::lab::{Gap, Reading};
use super::rows::Row;
use super::target::{self, Target};

/// The goal for every cost: this part of the better peer's.
pub const GOAL: f64 = 0.5;

/// A row and what each selected contender measured.
pub struct Line {
    pub row: Row,
    pub readings: Vec<(Contender, Reading)>,
}

/// Chancery's cost beside the better peer's.
#[derive(Clone, Copy)]
pub struct Comparison {
    pub own: f64,
    pub peer: f64,
}

impl Comparison {
    pub fn ratio(self) -> f64 {
        self.own / self.peer
    }

    pub fn meets_goal(self) -> bool {
        self.excess() <= 0.0
    }

    pub fn loses(self) -> bool {
        self.own > self.peer
    }

    /// How much must go to meet the goal.
    pub fn excess(self) -> f64 {
        self.own - self.peer * GOAL
    }
}

impl Line {
    pub fn reading(&self, contender: Contender) -> Reading {
        let found = self.readings.iter().find(|(known, _)| *known == contender);
        found.map_or(Err(Gap::NotMeasured), |(_, reading)| *reading)
    }

    pub fn has_failed(&self) -> bool {
        let failed = |reading: Reading| reading.is_err_and(|gap| gap != Gap::NotMeasured);
        self.readings.iter().any(|(_, reading)| failed(*reading))
    }

    /// Whether every peer that can run the scenario was asked to.
    fn has_all_peers(&self) -> bool {
        Contender::PEERS.into_iter().all(|peer| {
            self.row.scenario.entry(peer).is_none()
                || self.readings.iter().any(|(known, _)| *known == peer)
        })
    }

    pub fn comparison(&self) -> Option<Comparison> {
        (self.row.figure.is_cost() && self.has_all_peers()).then_some(Comparison {
            own: self.reading(Contender::Chancery).ok()?,
            peer: target::better_peer(|peer| self.reading(peer))?,
        })
    }

    pub fn verdict(&self, target: Target) -> String {
        let needs_all = matches!(target, Target::PartOfBetterPeer(_));
        let bound = target.bound(|peer| self.reading(peer));
        let Some(bound) = bound.filter(|_| self.has_all_peers() || !needs_all) else {
            return format!("not compared: {target}");
        };
        let verdict = match self.reading(Contender::Chancery) {
            Ok(value) if value <= bound => "met",
            Ok(_) => "**missed**",
            Err(_) => "not compared",
        };
        format!("{verdict}: {target} ({})", self.row.figure.with_unit(bound))
    }
}

#[cfg(test)]
impl Line {
    /// The first row, with these figures for Chancery and then for each peer.
    pub fn example(readings: &[Reading]) -> Self {
        let contenders = [Contender::Chancery].into_iter().chain(Contender::PEERS);
        Self {
            row: super::rows::all().remove(0),
            readings: contenders.zip(readings.iter().copied()).collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_measured_figure_within_its_bound_meets_a_target() {
        let verdict = |reading: Reading| Line::example(&[reading]).verdict(Target::AtMost(100.0));
        assert_eq!(verdict(Ok(100.0)), "met: at most (100 B)");
        assert_eq!(verdict(Ok(101.0)), "**missed**: at most (100 B)");
        assert_eq!(
            verdict(Err(Gap::RunFailed)),
            "not compared: at most (100 B)"
        );
    }

    #[test]
    fn a_peer_that_lacks_the_feature_is_passed_over_but_not_one_that_was_left_out() {
        let ratio =
            |readings: &[Reading]| Line::example(readings).comparison().map(Comparison::ratio);
        assert_eq!(ratio(&[Ok(6.0), Err(Gap::NotMeasured), Ok(3.0)]), Some(2.0));
        assert_eq!(ratio(&[Ok(6.0), Ok(3.0)]), None);
    }
}
