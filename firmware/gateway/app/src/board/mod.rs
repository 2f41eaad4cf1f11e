//! What the application needs from a board, and the board that this build is for.

#[cfg(any(feature = "an521", feature = "host"))]
mod simulated;

#[cfg(feature = "an521")]
mod an521;
#[cfg(feature = "an521")]
pub use an521::An521 as Target;

#[cfg(feature = "host")]
mod host;
#[cfg(feature = "host")]
pub use host::{Host as Target, main};

#[cfg(feature = "rp2350")]
mod rp2350;
#[cfg(feature = "rp2350")]
pub use rp2350::Rp2350 as Target;

const _: () = assert!(
    cfg!(feature = "an521") as u8 + cfg!(feature = "host") as u8 + cfg!(feature = "rp2350") as u8
        == 1,
    "choose one board: pass --no-default-features with --features an521 or rp2350"
);

use embedded_storage::nor_flash::NorFlash;

use crate::{beacon, measure, net};

/// A board. Its entry point also fills the graph's two executor slots, and starts the watchdog.
pub trait Board {
    /// What an image for it has in its header.
    const NAME: &str;

    type Network: net::Network;
    type Flash: NorFlash;
    type Sensor: measure::Sensor + Send;
    type Led: beacon::Led;

    /// Puts off the watchdog's reset by [`crate::WATCHDOG_TIMEOUT`].
    fn feed_watchdog();

    /// Resets the board, which then runs its bootloader.
    fn reset() -> !;
}

/// The devices of a board.
pub struct Parts<B: Board> {
    pub network: B::Network,
    pub flash: B::Flash,
    pub sensor: B::Sensor,
    pub led: B::Led,
}

// A graph is made of statics, so it cannot be generic. It names the board's types through these.
pub type Network = <Target as Board>::Network;
pub type Stack = <Network as net::Network>::Stack;
pub type Socket = <Stack as net::Stack>::Socket;
pub type Flash = <Target as Board>::Flash;
pub type Sensor = <Target as Board>::Sensor;
pub type Led = <Target as Board>::Led;
