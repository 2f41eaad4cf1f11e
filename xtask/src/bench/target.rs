//! Bounds on Chancery's figures.

use std::fmt;

use super::contender::Contender;
use super::lab::{Gap, Reading};

#[derive(Clone, Copy)]
pub enum Target {
    AtMost(f64),
    /// A peer's figure, divided by this.
    PartOf(u8, Contender),
    /// The lower of the peers' figures, divided by this.
    PartOfBetterPeer(u8),
}

impl Target {
    /// The highest figure that meets the target, unless a peer that it needs has no figure.
    pub fn bound(self, reading: impl Fn(Contender) -> Reading) -> Option<f64> {
        match self {
            Self::AtMost(bound) => Some(bound),
            Self::PartOf(divisor, peer) => Some(reading(peer).ok()? / f64::from(divisor)),
            Self::PartOfBetterPeer(divisor) => Some(better_peer(reading)? / f64::from(divisor)),
        }
    }
}

/// The lowest figure of the peers that have the feature, unless one of them failed.
pub fn better_peer(reading: impl Fn(Contender) -> Reading) -> Option<f64> {
    let figures: Reading<Vec<f64>> = Contender::PEERS
        .map(reading)
        .into_iter()
        .filter(|figure| *figure != Err(Gap::NotMeasured))
        .collect();
    figures.ok()?.into_iter().reduce(f64::min)
}

impl fmt::Display for Target {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::AtMost(_) => write!(formatter, "at most"),
            Self::PartOf(divisor, peer) => write!(formatter, "1/{divisor} of {}", peer.name()),
            Self::PartOfBetterPeer(divisor) => write!(formatter, "1/{divisor} of the better peer"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_better_peer_is_the_lower() {
        let reading = |peer| {
            Ok(if peer == Contender::Peer0_3 {
                900.0
            } else {
                600.0
            })
        };
        assert_eq!(Target::PartOfBetterPeer(3).bound(reading), Some(200.0));
        assert_eq!(
            Target::PartOf(3, Contender::Peer0_3).bound(reading),
            Some(300.0)
        );
    }

    #[test]
    fn a_peer_that_failed_gives_no_bound() {
        let reading = |peer| match peer {
            Contender::Peer0_3 => Err(Gap::BuildFailed),
            _ => Ok(600.0),
        };
        assert_eq!(Target::PartOfBetterPeer(2).bound(reading), None);
    }
}
