//! Ethernet over USB, as a CDC-NCM device.

use embassy_futures::join::join;
use embassy_net::{Ipv4Address, Ipv4Cidr};
use embassy_usb::class::cdc_ncm::{self, CdcNcmClass, embassy_net as ncm};
use embassy_usb::driver::Driver;
use embassy_usb::{Builder, Config, UsbDevice};
use static_cell::{ConstStaticCell, StaticCell};

use super::ethernet::Ethernet;

pub const ADDRESS: Ipv4Cidr = Ipv4Cidr::new(Ipv4Address::new(192, 168, 73, 1), 24);
pub const FRAME_BYTES: usize = 1514;
/// The most that a full-speed endpoint moves at once.
pub const PACKET_BYTES: u16 = 64;

/// The test identifiers of pid.codes. A product needs its own.
const VENDOR_AND_PRODUCT: (u16, u16) = (0x1209, 0x0001);
// Locally administered. The link has only these two ends, so they cannot clash.
const DEVICE_MAC: [u8; 6] = [0x02, 0xC4, 0, 0, 0, 1];
pub const COMPUTER_MAC: [u8; 6] = [0x02, 0xC4, 0, 0, 0, 2];
const QUEUED_FRAMES: usize = 4;

pub type UsbNetwork = Ethernet<ncm::Device<'static, FRAME_BYTES>>;

/// The USB side of the network. It stands where a network chip would, outside the graph: a device
/// that stopped answering the bus in its sleep would be unplugged by the computer.
pub struct Adapter<D: Driver<'static>> {
    device: UsbDevice<'static, D>,
    frames: ncm::Runner<'static, D, FRAME_BYTES>,
}

impl<D: Driver<'static>> Adapter<D> {
    /// Builds the device and the network on top of it. Panics if called twice.
    pub fn new(driver: D, seed: u64) -> (Self, UsbNetwork) {
        static DESCRIPTORS: ConstStaticCell<[[u8; 256]; 3]> = ConstStaticCell::new([[0; _]; _]);
        static CLASS: StaticCell<cdc_ncm::State> = StaticCell::new();
        static QUEUES: StaticCell<ncm::State<FRAME_BYTES, QUEUED_FRAMES, QUEUED_FRAMES>> =
            StaticCell::new();

        let mut config = Config::new(VENDOR_AND_PRODUCT.0, VENDOR_AND_PRODUCT.1);
        config.product = Some("Chancery gateway");
        let [configuration, capabilities, control] = DESCRIPTORS.take();
        let mut builder = Builder::new(
            driver,
            config,
            configuration,
            capabilities,
            &mut [],
            control,
        );
        let state = CLASS.init_with(cdc_ncm::State::new);
        let class = CdcNcmClass::new(&mut builder, state, COMPUTER_MAC, PACKET_BYTES);
        let (frames, interface) =
            class.into_embassy_net_device(QUEUES.init_with(ncm::State::new), DEVICE_MAC);
        let device = builder.build();
        (
            Self { device, frames },
            Ethernet::new(interface, ADDRESS, seed),
        )
    }

    pub async fn run(mut self) {
        join(self.device.run(), self.frames.run()).await;
    }
}
