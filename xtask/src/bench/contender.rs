//! Who runs the tasks.

use clap::ValueEnum;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, ValueEnum)]
pub enum Contender {
    #[value(name = "by-hand")]
    ByHand,
    Chancery,
    #[value(name = "0.3.5")]
    Peer0_3,
    #[value(name = "0.12.0")]
    Peer0_12,
}

impl Contender {
    pub const PEERS: [Self; 2] = [Self::Peer0_3, Self::Peer0_12];

    pub fn is_peer(self) -> bool {
        Self::PEERS.contains(&self)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::ByHand => "by-hand",
            Self::Chancery => "chancery",
            Self::Peer0_3 => "0.3.5",
            Self::Peer0_12 => "0.12.0",
        }
    }

    /// Its name in a table.
    pub fn title(self) -> &'static str {
        match self {
            Self::ByHand => "by hand",
            Self::Chancery => "Chancery",
            Self::Peer0_3 | Self::Peer0_12 => self.name(),
        }
    }

    /// The firmware's feature that selects this contender, and the name of its dependency.
    pub fn feature(self) -> &'static str {
        match self {
            Self::ByHand => "by-hand",
            Self::Chancery => "chancery",
            Self::Peer0_3 => "peer-0-3",
            Self::Peer0_12 => "peer-0-12",
        }
    }
}
