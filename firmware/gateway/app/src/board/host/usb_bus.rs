//! For tests: a USB bus made of channels. The device's end is an embassy-usb driver.

use std::future::pending;
use std::sync::atomic::{AtomicBool, Ordering};

use embassy_sync::blocking_mutex::raw::CriticalSectionRawMutex;
use embassy_sync::channel::Channel;
use embassy_sync::signal::Signal;
use embassy_usb::driver::{
    self, Direction, EndpointAddress, EndpointAllocError, EndpointError, EndpointInfo,
    EndpointType, Event, Unsupported,
};

use crate::net::usb::PACKET_BYTES;

type Queue<T> = Channel<CriticalSectionRawMutex, T, 1>;

pub static EVENTS: Queue<Event> = Queue::new();
pub static SETUP_PACKETS: Queue<[u8; 8]> = Queue::new();
/// The data stage of each control transfer, or `None` for a stall.
pub static CONTROL_REPLIES: Queue<Option<Vec<u8>>> = Queue::new();
/// Indexed by endpoint number. No number is given out twice, whatever the direction.
static WIRES: [Wire; 4] = [const { Wire::new() }; _];

/// An endpoint, as both ends see it.
pub struct Wire {
    pub packets: Queue<Vec<u8>>,
    is_enabled: AtomicBool,
    changed: Signal<CriticalSectionRawMutex, ()>,
}

impl Wire {
    const fn new() -> Self {
        Self {
            packets: Queue::new(),
            is_enabled: AtomicBool::new(false),
            changed: Signal::new(),
        }
    }

    pub fn at(address: EndpointAddress) -> &'static Self {
        &WIRES[address.index()]
    }
}

#[derive(Default)]
pub struct Driver {
    endpoints: usize,
}

impl Driver {
    fn allocate(
        &mut self,
        direction: Direction,
        ep_type: EndpointType,
        max_packet_size: u16,
        interval_ms: u8,
    ) -> Result<Endpoint, EndpointAllocError> {
        self.endpoints += 1;
        let wire = WIRES.get(self.endpoints).ok_or(EndpointAllocError)?;
        let info = EndpointInfo {
            addr: EndpointAddress::from_parts(self.endpoints, direction),
            ep_type,
            max_packet_size,
            interval_ms,
        };
        Ok(Endpoint { info, wire })
    }
}

impl driver::Driver<'static> for Driver {
    type EndpointOut = Endpoint;
    type EndpointIn = Endpoint;
    type ControlPipe = ControlPipe;
    type Bus = Bus;

    fn alloc_endpoint_out(
        &mut self,
        kind: EndpointType,
        _: Option<EndpointAddress>,
        packet_bytes: u16,
        interval_ms: u8,
    ) -> Result<Endpoint, EndpointAllocError> {
        self.allocate(Direction::Out, kind, packet_bytes, interval_ms)
    }

    fn alloc_endpoint_in(
        &mut self,
        kind: EndpointType,
        _: Option<EndpointAddress>,
        packet_bytes: u16,
        interval_ms: u8,
    ) -> Result<Endpoint, EndpointAllocError> {
        self.allocate(Direction::In, kind, packet_bytes, interval_ms)
    }

    fn start(self, _: u16) -> (Bus, ControlPipe) {
        (Bus, ControlPipe::default())
    }
}

pub struct Bus;

impl driver::Bus for Bus {
    async fn enable(&mut self) {}

    async fn disable(&mut self) {}

    async fn poll(&mut self) -> Event {
        EVENTS.receive().await
    }

    fn endpoint_set_enabled(&mut self, address: EndpointAddress, enabled: bool) {
        let wire = Wire::at(address);
        wire.is_enabled.store(enabled, Ordering::Relaxed);
        wire.changed.signal(());
    }

    fn endpoint_set_stalled(&mut self, _: EndpointAddress, stalled: bool) {
        assert!(!stalled, "CDC-NCM stalls no endpoint");
    }

    fn endpoint_is_stalled(&mut self, _: EndpointAddress) -> bool {
        false
    }

    async fn remote_wakeup(&mut self) -> Result<(), Unsupported> {
        Err(Unsupported)
    }
}

#[derive(Default)]
pub struct ControlPipe {
    reply: Vec<u8>,
}

impl driver::ControlPipe for ControlPipe {
    fn max_packet_size(&self) -> usize {
        PACKET_BYTES.into()
    }

    async fn setup(&mut self) -> [u8; 8] {
        SETUP_PACKETS.receive().await
    }

    async fn data_out(&mut self, _: &mut [u8], _: bool, _: bool) -> Result<usize, EndpointError> {
        // The computer makes no request that has data.
        pending().await
    }

    async fn data_in(&mut self, data: &[u8], _: bool, last: bool) -> Result<(), EndpointError> {
        self.reply.extend_from_slice(data);
        if last {
            self.accept().await;
        }
        Ok(())
    }

    async fn accept(&mut self) {
        CONTROL_REPLIES
            .send(Some(std::mem::take(&mut self.reply)))
            .await;
    }

    async fn reject(&mut self) {
        CONTROL_REPLIES.send(None).await;
    }

    async fn accept_set_address(&mut self, _: u8) {
        self.accept().await;
    }
}

pub struct Endpoint {
    info: EndpointInfo,
    wire: &'static Wire,
}

impl Endpoint {
    fn check(&self, bytes: usize, room: usize) -> Result<(), EndpointError> {
        if !self.wire.is_enabled.load(Ordering::Relaxed) {
            Err(EndpointError::Disabled)
        } else if bytes > room {
            Err(EndpointError::BufferOverflow)
        } else {
            Ok(())
        }
    }
}

impl driver::Endpoint for Endpoint {
    fn info(&self) -> &EndpointInfo {
        &self.info
    }

    async fn wait_enabled(&mut self) {
        while !self.wire.is_enabled.load(Ordering::Relaxed) {
            self.wire.changed.wait().await;
        }
    }
}

impl driver::EndpointOut for Endpoint {
    async fn read(&mut self, buffer: &mut [u8]) -> Result<usize, EndpointError> {
        let packet = self.wire.packets.receive().await;
        self.check(packet.len(), buffer.len())?;
        buffer[..packet.len()].copy_from_slice(&packet);
        Ok(packet.len())
    }
}

impl driver::EndpointIn for Endpoint {
    async fn write(&mut self, packet: &[u8]) -> Result<(), EndpointError> {
        self.check(packet.len(), self.info.max_packet_size.into())?;
        self.wire.packets.send(packet.to_vec()).await;
        Ok(())
    }
}
