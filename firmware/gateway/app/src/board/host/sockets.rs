//! The network of the host board: the operating system's own.

use std::cell::RefCell;
use std::future::pending;
use std::io::{self, ErrorKind};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::rc::{Rc, Weak};

use async_io::Async;
use embassy_executor::Spawner;
use embedded_io_async::{ErrorType, Read, Write};
use futures_lite::{AsyncReadExt, AsyncWriteExt};

use crate::failure::Failure;
use crate::net;

pub struct Link {
    address: SocketAddr,
    stack: Stack,
}

pub fn connect(_: Spawner, address: SocketAddr) -> Link {
    let stack = Stack(Box::leak(Box::default()));
    Link { address, stack }
}

impl net::Network for Link {
    type Stack = Stack;

    async unsafe fn run(&mut self, provide: impl FnOnce(Stack)) -> Failure {
        match Async::<TcpListener>::bind(self.address) {
            Ok(listener) => {
                let listener = Rc::new(listener);
                self.stack.0.replace(Rc::downgrade(&listener));
                provide(self.stack);
                pending().await
            }
            Err(error) => {
                eprintln!("cannot listen on {}: {error}", self.address);
                Failure::CannotListen
            }
        }
    }
}

/// Weak, so that the port closes when the network stops.
#[derive(Clone, Copy)]
pub struct Stack(&'static RefCell<Weak<Async<TcpListener>>>);

impl net::Stack for Stack {
    type Socket = Socket;

    fn socket(self) -> Socket {
        Socket {
            listener: self.0.borrow().clone(),
            stream: None,
        }
    }
}

pub struct Socket {
    listener: Weak<Async<TcpListener>>,
    stream: Option<Async<TcpStream>>,
}

impl Socket {
    fn stream(&self) -> io::Result<&Async<TcpStream>> {
        self.stream.as_ref().ok_or(ErrorKind::NotConnected.into())
    }
}

impl net::Socket for Socket {
    async fn accept(&mut self) -> io::Result<()> {
        let listener = self.listener.upgrade().ok_or(ErrorKind::NetworkDown)?;
        let (stream, _) = listener.accept().await?;
        stream.get_ref().set_nodelay(true)?;
        self.stream = Some(stream);
        Ok(())
    }

    async fn readable(&mut self) {
        if let Some(stream) = &self.stream {
            // The read that follows meets the same error.
            let _ = stream.readable().await;
        }
    }

    fn finish_sending(&mut self) {
        if let Some(stream) = &self.stream {
            // This fails only if the client has gone already.
            let _ = stream.get_ref().shutdown(Shutdown::Write);
        }
    }

    async fn abort(&mut self) {
        self.stream = None;
    }
}

impl ErrorType for Socket {
    type Error = io::Error;
}

impl Read for Socket {
    async fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.stream()?.read(buffer).await
    }
}

impl Write for Socket {
    async fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.stream()?.write(bytes).await
    }

    async fn flush(&mut self) -> io::Result<()> {
        self.stream()?.flush().await
    }
}
