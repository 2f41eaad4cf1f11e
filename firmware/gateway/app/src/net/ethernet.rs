//! The network of any board with an embassy-net driver.

use core::cell::{RefCell, RefMut, UnsafeCell};
use core::future::poll_fn;
use core::pin::pin;
use core::task::Poll;

use embassy_net::driver::{Driver, LinkState};
use embassy_net::tcp::{Error, TcpSocket};
use embassy_net::{Config, Ipv4Cidr, StackResources, StaticConfigV4};
use embassy_time::{Duration, Instant, Timer};
use embedded_io_async::{ErrorType, Read, Write};
use static_cell::StaticCell;

use super::SOCKETS;
use crate::failure::Failure;

pub const HTTP_PORT: u16 = 80;
const BUFFER_BYTES: usize = 2048;
/// Frees a socket whose client has vanished, even in mid-handshake, where no other timeout reaches.
const PEER_TIMEOUT: Duration = Duration::from_secs(10);
/// Lets the consumers of a new stack listen before it reads the frames that came while it was down.
/// Otherwise those clients would be dropped, and would try again only seconds later.
const HEAD_START: Duration = Duration::from_millis(10);

struct Buffers {
    receive: [u8; BUFFER_BYTES],
    send: [u8; BUFFER_BYTES],
}

/// Static, not in the worker's future: a worker that fails is dropped before its consumers are.
struct Memory {
    resources: UnsafeCell<StackResources<SOCKETS>>,
    buffers: [RefCell<Buffers>; SOCKETS],
}

pub struct Ethernet<D> {
    driver: D,
    address: Ipv4Cidr,
    seed: u64,
    memory: &'static Memory,
}

impl<D> Ethernet<D> {
    /// An interface with a fixed address. `seed` should be random. Panics if called twice.
    pub fn new(driver: D, address: Ipv4Cidr, seed: u64) -> Self {
        static MEMORY: StaticCell<Memory> = StaticCell::new();
        let memory = MEMORY.init_with(|| Memory {
            resources: UnsafeCell::new(StackResources::new()),
            buffers: core::array::from_fn(|_| {
                RefCell::new(Buffers {
                    receive: [0; _],
                    send: [0; _],
                })
            }),
        });
        Self {
            driver,
            address,
            seed,
            memory,
        }
    }
}

/// The configuration of an interface that talks only to its own subnet.
pub fn fixed_address(address: Ipv4Cidr) -> Config {
    Config::ipv4_static(StaticConfigV4 {
        address,
        gateway: None,
        dns_servers: Default::default(),
    })
}

impl<D: Driver> super::Network for Ethernet<D> {
    type Stack = Stack;

    async unsafe fn run(&mut self, provide: impl FnOnce(Stack)) -> Failure {
        poll_fn(|context| match self.driver.link_state(context) {
            LinkState::Up => Poll::Ready(()),
            LinkState::Down => Poll::Pending,
        })
        .await;
        let memory = self.memory;
        // SAFETY: the caller promises that everything which borrowed them in an earlier run is gone.
        let resources = unsafe { &mut *memory.resources.get() };
        // Each stack must choose other sequence numbers than the last.
        let seed = self.seed ^ Instant::now().as_ticks();
        let config = fixed_address(self.address);
        let (stack, mut runner) = embassy_net::new(&mut self.driver, config, resources, seed);
        // SAFETY: `new` gives the stack the short lifetime of the driver's loan, but only the runner
        // holds the driver. The stack points into `resources`, which are static.
        let stack = unsafe {
            core::mem::transmute::<embassy_net::Stack<'_>, embassy_net::Stack<'static>>(stack)
        };
        provide(Stack { stack, memory });
        Timer::after(HEAD_START).await;
        runner.run().await
    }
}

#[derive(Clone, Copy)]
pub struct Stack {
    stack: embassy_net::Stack<'static>,
    memory: &'static Memory,
}

impl super::Stack for Stack {
    type Socket = Socket;

    fn socket(self) -> Socket {
        let mut loan = (self.memory.buffers.iter())
            .find_map(|buffers| buffers.try_borrow_mut().ok())
            .expect("at most SOCKETS sockets exist");
        // SAFETY: the buffers are static, and `loan` keeps others from them until `tcp` is dropped.
        let buffers: &'static mut Buffers = unsafe { &mut *core::ptr::from_mut(&mut *loan) };
        let mut tcp = TcpSocket::new(self.stack, &mut buffers.receive, &mut buffers.send);
        tcp.set_timeout(Some(PEER_TIMEOUT));
        tcp.set_nagle_enabled(false);
        Socket { tcp, _loan: loan }
    }
}

pub struct Socket {
    // Fields are dropped in this order.
    tcp: TcpSocket<'static>,
    _loan: RefMut<'static, Buffers>,
}

impl super::Socket for Socket {
    async fn accept(&mut self) -> Result<(), Error> {
        let accepted = self.tcp.accept(HTTP_PORT).await;
        accepted.map_err(|_| Error::ConnectionReset)
    }

    async fn readable(&mut self) {
        // `wait_read_ready` alone would sleep through the client's close.
        poll_fn(|context| match self.tcp.may_recv() {
            true => pin!(self.tcp.wait_read_ready()).poll(context),
            false => Poll::Ready(()),
        })
        .await;
    }

    fn finish_sending(&mut self) {
        self.tcp.close();
    }

    async fn abort(&mut self) {
        // After an orderly close there is nothing to reset.
        if self.tcp.state() != embassy_net::tcp::State::TimeWait {
            self.tcp.abort();
            let _ = self.tcp.flush().await;
        }
    }
}

impl ErrorType for Socket {
    type Error = Error;
}

impl Read for Socket {
    async fn read(&mut self, buffer: &mut [u8]) -> Result<usize, Error> {
        self.tcp.read(buffer).await
    }
}

impl Write for Socket {
    async fn write(&mut self, bytes: &[u8]) -> Result<usize, Error> {
        self.tcp.write(bytes).await
    }

    async fn flush(&mut self) -> Result<(), Error> {
        self.tcp.flush().await
    }
}
