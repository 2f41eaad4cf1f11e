//! An embassy-net driver for the LAN9118, as far as QEMU models it: the link is always up, and a
//! frame is sent as soon as it is written.

use core::task::Context;

use board_common::{Irq, Register};
use embassy_net_driver::{self as driver, Capabilities, Driver, HardwareAddress, LinkState};
use embassy_sync::waitqueue::AtomicWaker;

use crate::interrupt::{self, Priority};

const IRQ: Irq = Irq(48);
/// QEMU's default, which the chip's address filter is loaded with.
const MAC: [u8; 6] = [0x52, 0x54, 0x00, 0x12, 0x34, 0x56];
const FRAME_BYTES: usize = 1514;
const CRC_BYTES: usize = 4;

const RX_DATA: Register = register(0x00);
const TX_DATA: Register = register(0x20);
const RX_STATUS: Register = register(0x40);
const IRQ_CFG: Register = register(0x54);
const INT_STS: Register = register(0x58);
const INT_EN: Register = register(0x5C);
const TX_CFG: Register = register(0x70);
const RX_FIFO_INF: Register = register(0x7C);
const MAC_CSR_CMD: Register = register(0xA4);
const MAC_CSR_DATA: Register = register(0xA8);

const IRQ_ENABLED_ACTIVE_HIGH_PUSH_PULL: u32 = 0x111;
const INT_FRAME_RECEIVED: u32 = 1 << 3;
const TX_ON: u32 = 1 << 1;
/// Nobody reads the status of sent frames, so a full status queue must not stop the transmitter.
const TX_ALLOW_STATUS_OVERRUN: u32 = 1 << 2;
const TX_FIRST_AND_LAST_SEGMENT: u32 = 0b11 << 12;
const MAC_CSR_WRITE_CONTROL: u32 = 1 << 31 | 1;
const MAC_RECEIVE_AND_TRANSMIT: u32 = 0b11 << 2;

static RECEIVED: AtomicWaker = AtomicWaker::new();

const fn register(offset: usize) -> Register {
    // SAFETY: the chip's registers. It does no DMA.
    unsafe { Register::at(0x5200_0000 + offset) }
}

/// The board's Ethernet controller.
pub struct Lan9118(());

impl Lan9118 {
    /// Turns it on, and serves its interrupt on the calling core. Call it once.
    pub fn start() -> Self {
        interrupt::attach(IRQ, Priority::Device, || {
            INT_STS.write(INT_FRAME_RECEIVED);
            RECEIVED.wake();
        });
        IRQ_CFG.write(IRQ_ENABLED_ACTIVE_HIGH_PUSH_PULL);
        INT_EN.write(INT_FRAME_RECEIVED);
        TX_CFG.write(TX_ON | TX_ALLOW_STATUS_OVERRUN);
        MAC_CSR_DATA.write(MAC_RECEIVE_AND_TRANSMIT);
        MAC_CSR_CMD.write(MAC_CSR_WRITE_CONTROL);
        Self(())
    }
}

impl Driver for Lan9118 {
    type RxToken<'a> = Receiver;
    type TxToken<'a> = Transmitter;

    fn receive(&mut self, context: &mut Context) -> Option<(Receiver, Transmitter)> {
        RECEIVED.register(context.waker());
        let waiting_frames = (RX_FIFO_INF.read() >> 16) & 0xFF;
        (waiting_frames > 0).then_some((Receiver(()), Transmitter(())))
    }

    fn transmit(&mut self, _: &mut Context) -> Option<Transmitter> {
        Some(Transmitter(()))
    }

    fn link_state(&mut self, _: &mut Context) -> LinkState {
        LinkState::Up
    }

    fn capabilities(&self) -> Capabilities {
        let mut capabilities = Capabilities::default();
        capabilities.max_transmission_unit = FRAME_BYTES;
        capabilities
    }

    fn hardware_address(&self) -> HardwareAddress {
        HardwareAddress::Ethernet(MAC)
    }
}

/// Reads one frame.
pub struct Receiver(());

impl driver::RxToken for Receiver {
    fn consume<R, F: FnOnce(&mut [u8]) -> R>(self, read: F) -> R {
        let mut words = [[0; 4]; FRAME_BYTES.div_ceil(4)];
        let length = (RX_STATUS.read() >> 16) as usize & 0x3FFF;
        // Every word must leave the queue, those of the CRC and of an overlong frame too.
        for index in 0..length.div_ceil(4) {
            let word = RX_DATA.read().to_le_bytes();
            if let Some(place) = words.get_mut(index) {
                *place = word;
            }
        }
        read(&mut words.as_flattened_mut()[..length.saturating_sub(CRC_BYTES).min(FRAME_BYTES)])
    }
}

/// Sends one frame.
pub struct Transmitter(());

impl driver::TxToken for Transmitter {
    fn consume<R, F: FnOnce(&mut [u8]) -> R>(self, length: usize, write: F) -> R {
        let mut words = [[0; 4]; FRAME_BYTES.div_ceil(4)];
        let result = write(&mut words.as_flattened_mut()[..length]);
        TX_DATA.write(TX_FIRST_AND_LAST_SEGMENT | length as u32);
        TX_DATA.write(length as u32);
        for word in &words[..length.div_ceil(4)] {
            TX_DATA.write(u32::from_le_bytes(*word));
        }
        result
    }
}
