//! The network as the application sees it, and the node that provides it.

#[cfg(feature = "ethernet")]
pub mod ethernet;
pub mod listener;
#[cfg(feature = "usb")]
pub mod usb;

use core::sync::atomic::{AtomicU32, Ordering};

use chancery::TaskNode;
use embedded_io_async::{Read, Write};

use crate::failure::Failure;
use crate::graph::STACK;
use crate::{board, provoke};

/// How many clients can be connected at once. A browser uses up to six.
pub const SOCKETS: usize = 8;

static STARTS: AtomicU32 = AtomicU32::new(0);

/// A network interface.
pub trait Network {
    type Stack: Stack;

    /// Builds a stack, gives it to `provide` once it is usable, and runs it. Returns why it failed.
    ///
    /// # Safety
    ///
    /// No stack or socket from an earlier call is used or dropped again: this call reuses their memory.
    async unsafe fn run(&mut self, provide: impl FnOnce(Self::Stack)) -> Failure;
}

/// A handle to a running stack.
pub trait Stack: Copy {
    type Socket: Socket;

    /// A socket that is not connected. Panics if [`SOCKETS`] of them exist.
    fn socket(self) -> Self::Socket;
}

/// A TCP socket that serves one client after another.
pub trait Socket: Read + Write {
    /// Waits for a client of the HTTP port.
    async fn accept(&mut self) -> Result<(), Self::Error>;

    /// Waits until a read would not wait.
    async fn readable(&mut self);

    /// Tells the client that nothing more will be sent.
    fn finish_sending(&mut self);

    /// Ends the connection, whatever its state.
    async fn abort(&mut self);
}

/// How many stacks have come up since the reset.
pub fn starts() -> u32 {
    STARTS.load(Ordering::Relaxed)
}

pub async fn run(node: &'static TaskNode, network: &mut board::Network) -> Result<(), Failure> {
    // SAFETY: a stack leaves this function only through STACK. The supervisor empties that slot and
    // drops its consumer, with every socket, before it runs this node again.
    let stack = unsafe {
        network.run(|stack| {
            STARTS.fetch_add(1, Ordering::Relaxed);
            STACK.provide(stack);
        })
    };
    provoke::until_shutdown(node, stack).await
}
