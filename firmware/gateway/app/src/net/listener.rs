//! Keeps every socket listening, and lends the connected ones to the HTTP pool.
//!
//! embassy-net has no listen backlog: a client that finds no listening socket is turned away. If the
//! pool's members listened for themselves, a burst would be lost while the pool grew. The waits that
//! a client can draw out, for its first byte and for its goodbye, are here too, so they hold no member.

use core::cell::Cell;

use chancery::{TaskNode, WorkQueue};
use embassy_futures::join::join_array;
use embassy_sync::blocking_mutex::raw::NoopRawMutex;
use embassy_sync::mutex::{MappedMutexGuard, Mutex, MutexGuard};
use embassy_sync::signal::Signal;
use embassy_time::{Duration, Timer, with_timeout};
use embedded_io_async::{Read, Write};

use super::{SOCKETS, Socket as _, Stack as _};
use crate::board::{Socket, Stack};
use crate::graph::{HTTP, LINES};

const FIRST_BYTE_TIMEOUT: Duration = Duration::from_secs(5);
const GOODBYE_TIMEOUT: Duration = Duration::from_secs(2);
/// A reset is sent at once, or never if the stack has failed.
const ABORT_TIMEOUT: Duration = Duration::from_millis(100);
const ACCEPT_RETRY: Duration = Duration::from_millis(100);

/// The indexes of lines with a request. Sockets cannot go in it: a job would outlive its stack.
static REQUESTS: WorkQueue<usize, SOCKETS> = WorkQueue::new(&HTTP);

/// The sockets.
pub struct Lines([Line; SOCKETS]);

#[derive(Default)]
struct Line {
    /// Filled while the listener runs.
    socket: Mutex<NoopRawMutex, Option<Socket>>,
    has_request: Cell<bool>,
    served: Signal<NoopRawMutex, ()>,
}

/// A client whose request has begun to arrive. Dropping it hands the socket back.
pub struct Client {
    pub socket: MappedMutexGuard<'static, NoopRawMutex, Socket>,
    line: &'static Line,
}

impl Drop for Client {
    fn drop(&mut self) {
        self.line.served.signal(());
    }
}

impl Lines {
    pub fn new() -> Self {
        Self(Default::default())
    }

    /// Waits for a client, as a member of the pool. `None` means that the member is asked to stop.
    pub async fn next_client(&'static self, member: &'static TaskNode) -> Option<Client> {
        loop {
            let line = &self.0[REQUESTS.receive(member).await?];
            // The job may date from before a restart.
            if line.has_request.take() {
                let socket = line.socket().await;
                return Some(Client { socket, line });
            }
        }
    }
}

impl Line {
    async fn socket(&self) -> MappedMutexGuard<'_, NoopRawMutex, Socket> {
        MutexGuard::map(self.socket.lock().await, |socket| {
            socket
                .as_mut()
                .expect("lines are used only while the listener runs")
        })
    }

    fn replace_socket(&self, socket: Option<Socket>) {
        *self
            .socket
            .try_lock()
            .expect("the pool is down, so no client is on loan") = socket;
        self.has_request.set(false);
        self.served.reset();
    }

    async fn listen(&self, index: usize) {
        loop {
            if self.wait_for_request().await {
                self.has_request.set(true);
                REQUESTS.send(index).await;
                self.served.wait().await;
                // Whatever the outcome, the abort leaves the socket ready for the next client.
                let _ = with_timeout(GOODBYE_TIMEOUT, self.say_goodbye()).await;
            }
            self.abort().await;
        }
    }

    async fn wait_for_request(&self) -> bool {
        let mut socket = self.socket().await;
        if socket.accept().await.is_err() {
            Timer::after(ACCEPT_RETRY).await;
            return false;
        }
        with_timeout(FIRST_BYTE_TIMEOUT, socket.readable())
            .await
            .is_ok()
    }

    /// Reads on until the client closes too. Closing over unread bytes would reset the connection,
    /// and the client might never see why its upload was refused.
    async fn say_goodbye(&self) {
        let mut socket = self.socket().await;
        socket.finish_sending();
        while let Ok(1..) = socket.read(&mut [0; 128]).await {}
        let _ = socket.flush().await;
    }

    async fn abort(&self) {
        let _ = with_timeout(ABORT_TIMEOUT, self.socket().await.abort()).await;
    }
}

/// Drops the sockets with the worker, even one that is killed, so that none outlives its stack.
struct Opened(&'static Lines);

impl Drop for Opened {
    fn drop(&mut self) {
        self.0.0.iter().for_each(|line| line.replace_socket(None));
    }
}

pub async fn run(node: &'static TaskNode, lines: &mut &'static Lines, stack: Stack) {
    let lines: &'static Lines = lines;
    let _opened = Opened(lines);
    for line in &lines.0 {
        line.replace_socket(Some(stack.socket()));
    }
    LINES.provide(lines);
    let listeners: [_; SOCKETS] = core::array::from_fn(|index| lines.0[index].listen(index));
    node.until_shutdown(join_array(listeners)).await;
    // A client whose request was received but not served would otherwise wait for ever.
    join_array(lines.0.each_ref().map(Line::abort)).await;
}
