//! QEMU's mps2-an521: two Cortex-M33 cores, a LAN9118, and a file as flash.

use board_common::{Register, println};
use board_mps2_an521::lan9118::Lan9118;
use board_mps2_an521::{cores, executor, reset, watchdog};
use embassy_net::{Ipv4Address, Ipv4Cidr};

use super::simulated::Thermometer;
use super::{Board, Parts};
use crate::beacon::Led;
use crate::graph::{CORE_1, SUPERVISOR, TIER};
use crate::net::ethernet::Ethernet;

/// The address to which QEMU's user network forwards ports.
const ADDRESS: Ipv4Cidr = Ipv4Cidr::new(Ipv4Address::new(10, 0, 2, 15), 24);
/// The board has no source of randomness.
const SEED: u64 = 521;

// SAFETY: the LED register of the board's FPGA.
const LEDS: Register = unsafe { Register::at(0x5030_2000) };

pub struct An521;

impl Board for An521 {
    const NAME: &str = "an521";

    type Network = Ethernet<Lan9118>;
    type Flash = ram_flash::an521::Flash;
    type Sensor = Thermometer;
    type Led = UserLed;

    fn feed_watchdog() {
        watchdog::feed();
    }

    fn reset() -> ! {
        reset::now()
    }
}

pub struct UserLed;

impl Led for UserLed {
    fn set_lit(&mut self, lit: bool) {
        LEDS.write(lit.into());
    }
}

#[cortex_m_rt::entry]
fn main() -> ! {
    board_mps2_an521::init();
    watchdog::start(crate::WATCHDOG_TIMEOUT);
    chancery::trace::set_core_id_fn(cores::id);
    TIER.set(executor::start_tier());
    cores::start_second(|| executor::run_thread(|spawner| CORE_1.set(spawner.make_send())));
    let parts = Parts {
        network: Ethernet::new(Lan9118::start(), ADDRESS, SEED),
        // SAFETY: taken once. The application writes only to the state and spare partitions.
        flash: unsafe { ram_flash::an521::take() },
        sensor: Thermometer,
        led: UserLed,
    };
    executor::run_thread(|spawner| crate::start(spawner, parts))
}

#[panic_handler]
fn panic(info: &core::panic::PanicInfo) -> ! {
    SUPERVISOR.record_panic();
    println!("{info}");
    reset::now()
}
