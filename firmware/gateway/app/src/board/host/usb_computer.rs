//! For tests: the computer at the other end of the in-memory USB bus. It enumerates the gateway,
//! speaks NCM to it, and forwards a port of 127.0.0.1, so that curl can drive the USB network code.

use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};

use async_io::Async;
use embassy_executor::Spawner;
use embassy_futures::join::{join, join_array, join4};
use embassy_net::driver::{HardwareAddress, LinkState};
use embassy_net::tcp::TcpSocket;
use embassy_net::{Ipv4Address, Ipv4Cidr, Stack, StackResources};
use embassy_net_driver_channel::{RxRunner, State, TxRunner};
use embassy_time::Duration;
use embassy_usb::driver::Event;
use embedded_io_async::Write;
use futures_lite::{AsyncReadExt, AsyncWriteExt};

use super::usb_bus::{CONTROL_REPLIES, Driver, EVENTS, SETUP_PACKETS, Wire};
use crate::net::ethernet::{HTTP_PORT, fixed_address};
use crate::net::usb::{self, Adapter, FRAME_BYTES, PACKET_BYTES, UsbNetwork};

const ADDRESS: Ipv4Cidr = Ipv4Cidr::new(Ipv4Address::new(192, 168, 73, 2), 24);
/// More than the gateway has sockets, so that the limit which a client meets is the gateway's.
const FORWARDERS: usize = 2 * crate::net::SOCKETS;

// Setup packets: the request's type and number, then its value, index and length.
const SET_ADDRESS: [u8; 8] = [0x00, 5, 1, 0, 0, 0, 0, 0];
const GET_CONFIGURATION_DESCRIPTOR: [u8; 8] = [0x80, 6, 0, 2, 0, 0, 255, 0];
const SET_CONFIGURATION: [u8; 8] = [0x00, 9, 1, 0, 0, 0, 0, 0];
const ENABLE_DATA_INTERFACE: [u8; 8] = [0x01, 11, 1, 0, 1, 0, 0, 0];
const CONNECTED_NOTIFICATION: [u8; 4] = [0xA1, 0, 1, 0];

/// An NCM block header and a table of one frame come to this.
const BLOCK_HEADER_BYTES: u16 = 28;

pub type Link = UsbNetwork;

pub fn connect(spawner: Spawner, address: SocketAddr) -> Link {
    let (adapter, network) = Adapter::new(Driver::default(), 1);
    spawner.spawn(run(adapter, address).expect("it starts once"));
    network
}

#[embassy_executor::task]
async fn run(adapter: Adapter<Driver>, address: SocketAddr) {
    join(adapter.run(), run_computer(address)).await;
}

async fn run_computer(address: SocketAddr) {
    let (to_device, from_device) = enumerate().await;
    let mut queues: State<FRAME_BYTES, 4, 4> = State::new();
    let mac = HardwareAddress::Ethernet(usb::COMPUTER_MAC);
    let (frames, interface) = embassy_net_driver_channel::new(&mut queues, mac);
    let (link, incoming, outgoing) = frames.split();
    link.set_link_state(LinkState::Up);
    let mut resources: StackResources<FORWARDERS> = StackResources::new();
    let (stack, mut runner) =
        embassy_net::new(interface, fixed_address(ADDRESS), &mut resources, 2);
    let listener = Async::<TcpListener>::bind(address).expect("the port is free");
    join4(
        runner.run(),
        send_frames(outgoing, to_device),
        receive_frames(incoming, from_device),
        join_array([(); FORWARDERS].map(|()| forward_clients(&listener, stack))),
    )
    .await;
}

/// Returns the two bulk endpoints: the one to the device, then the one from it.
async fn enumerate() -> (&'static Wire, &'static Wire) {
    EVENTS.send(Event::PowerDetected).await;
    EVENTS.send(Event::Reset).await;
    // A setup packet must not overtake the reset.
    std::future::poll_fn(|context| EVENTS.poll_ready_to_send(context)).await;
    control(SET_ADDRESS).await;

    let configuration = control(GET_CONFIGURATION_DESCRIPTOR).await;
    let mut rest = &configuration[..];
    let descriptors: Vec<&[u8]> =
        std::iter::from_fn(|| rest.split_off(..usize::from(*rest.first()?))).collect();
    let is_ncm = |descriptor: &&[u8]| matches!(descriptor, [9, 4, _, _, _, 0x02, 0x0D, ..]);
    assert!(descriptors.iter().any(is_ncm), "no interface is CDC-NCM");
    let endpoint = |direction: u8, kind: u8| {
        let found = descriptors.iter().find_map(|descriptor| match descriptor {
            [7, 5, address, attributes, ..]
                if address & 0x80 == direction && *attributes == kind =>
            {
                Some(Wire::at((*address).into()))
            }
            _ => None,
        });
        found.expect("the configuration describes the endpoint")
    };
    let (out, into, bulk, interrupt) = (0x00, 0x80, 2, 3);

    control(SET_CONFIGURATION).await;
    control(ENABLE_DATA_INTERFACE).await;
    let notification = endpoint(into, interrupt).packets.receive().await;
    assert!(notification.starts_with(&CONNECTED_NOTIFICATION));
    (endpoint(out, bulk), endpoint(into, bulk))
}

async fn control(setup: [u8; 8]) -> Vec<u8> {
    SETUP_PACKETS.send(setup).await;
    let reply = CONTROL_REPLIES.receive().await;
    reply.unwrap_or_else(|| panic!("the device stalled request {setup:02x?}"))
}

async fn send_frames(mut frames: TxRunner<'_, FRAME_BYTES>, wire: &Wire) {
    loop {
        let frame = frames.tx_buf().await;
        let length = frame.len() as u16;
        let mut block = b"NCMH".to_vec();
        block.extend(
            [12, 0, BLOCK_HEADER_BYTES + length, 12]
                .map(u16::to_le_bytes)
                .as_flattened(),
        );
        block.extend(b"NCM0");
        block.extend(
            [16, 0, BLOCK_HEADER_BYTES, length, 0, 0]
                .map(u16::to_le_bytes)
                .as_flattened(),
        );
        block.extend(&*frame);
        frames.tx_done();
        // A short packet ends the transfer, even if it is empty.
        let whole_packets = block.chunks_exact(PACKET_BYTES.into());
        let short_packet = whole_packets.remainder();
        for packet in whole_packets.chain([short_packet]) {
            wire.packets.send(packet.to_vec()).await;
        }
    }
}

async fn receive_frames(mut frames: RxRunner<'_, FRAME_BYTES>, wire: &Wire) {
    let mut block: Vec<u8> = Vec::new();
    loop {
        let packet = wire.packets.receive().await;
        block.extend(&packet);
        if packet.len() < PACKET_BYTES.into() {
            let number = |at: usize| usize::from(u16::from_le_bytes([block[at], block[at + 1]]));
            let table = number(10);
            assert!(block.starts_with(b"NCMH") && block[table..].starts_with(b"NCM0"));
            let frame = &block[number(table + 8)..][..number(table + 10)];
            frames.rx_buf().await[..frame.len()].copy_from_slice(frame);
            frames.rx_done(frame.len());
            block.clear();
        }
    }
}

async fn forward_clients(listener: &Async<TcpListener>, stack: Stack<'_>) {
    let (mut receive_buffer, mut send_buffer) = (vec![0; 8192], vec![0; 8192]);
    loop {
        let (client, _) = listener
            .accept()
            .await
            .expect("accepting on loopback works");
        let mut gateway = TcpSocket::new(stack, &mut receive_buffer, &mut send_buffer);
        gateway.set_timeout(Some(Duration::from_secs(10)));
        gateway.set_nagle_enabled(false);
        if gateway
            .connect((usb::ADDRESS.address(), HTTP_PORT))
            .await
            .is_ok()
        {
            forward(&client, &mut gateway).await;
        }
    }
}

async fn forward(mut client: &Async<TcpStream>, gateway: &mut TcpSocket<'_>) {
    let (mut from_gateway, mut to_gateway) = gateway.split();
    let mut buffer = vec![0; 2048];
    let request = async move {
        while let Ok(length @ 1..) = client.read(&mut buffer).await
            && to_gateway.write_all(&buffer[..length]).await.is_ok()
        {}
    };
    let mut buffer = vec![0; 2048];
    let response = async move {
        while let Ok(length @ 1..) = from_gateway.read(&mut buffer).await
            && client.write_all(&buffer[..length]).await.is_ok()
        {}
        let _ = client.get_ref().shutdown(Shutdown::Write);
    };
    join(request, response).await;
    gateway.close();
    let _ = gateway.flush().await;
}
