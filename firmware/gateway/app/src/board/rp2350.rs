//! The Raspberry Pi Pico 2: two Cortex-M33 cores, Ethernet over USB, and the chip's own thermometer.
//!
//! It is built and linked in CI, and has not been run on hardware.

use embassy_rp::adc::{self, Adc};
use embassy_rp::clocks::RoscRng;
use embassy_rp::executor::{Executor, InterruptExecutor};
use embassy_rp::flash::{self, Flash};
use embassy_rp::gpio::{Level, Output};
use embassy_rp::interrupt::{InterruptExt, Priority};
use embassy_rp::multicore::{self, Stack};
use embassy_rp::peripherals::{FLASH, USB, WATCHDOG};
use embassy_rp::watchdog::Watchdog;
use embassy_rp::{bind_interrupts, interrupt, usb};
use gateway_format::layout::FLASH_BYTES;
use static_cell::{ConstStaticCell, StaticCell};

use super::{Board, Parts};
use crate::beacon::Led;
use crate::graph::{CORE_1, SUPERVISOR, TIER};
use crate::measure::Sensor;
use crate::net::usb::{Adapter, UsbNetwork};

const CORE_1_STACK_BYTES: usize = 8 * 1024;

// embassy-rp's executors, because embassy-executor's cannot wake a tier from the other core.
static TIER_EXECUTOR: InterruptExecutor = InterruptExecutor::new();
static THREAD_EXECUTORS: [StaticCell<Executor>; 2] = [const { StaticCell::new() }; 2];

bind_interrupts!(struct Interrupts {
    USBCTRL_IRQ => usb::InterruptHandler<USB>;
});

pub struct Rp2350;

impl Board for Rp2350 {
    const NAME: &str = "rp2350";

    type Network = UsbNetwork;
    type Flash = Flash<'static, FLASH, flash::Blocking, { FLASH_BYTES as usize }>;
    type Sensor = Thermometer;
    type Led = Output<'static>;

    fn feed_watchdog() {
        watchdog().feed(crate::WATCHDOG_TIMEOUT);
    }

    fn reset() -> ! {
        // The usual Cortex-M reset would restart only the calling core.
        watchdog().trigger_reset();
        loop {
            cortex_m::asm::wfe();
        }
    }
}

fn watchdog() -> Watchdog {
    // SAFETY: the driver keeps no state, and a reset must be possible from anywhere.
    Watchdog::new(unsafe { WATCHDOG::steal() })
}

pub struct Thermometer {
    adc: Adc<'static, adc::Blocking>,
    channel: adc::Channel<'static>,
}

impl Sensor for Thermometer {
    fn read_millicelsius(&mut self) -> Option<i32> {
        let counts = self.adc.blocking_read(&mut self.channel).ok()?;
        // The diode gives 706 mV at 27 degrees, and 1.721 mV less for each degree more.
        let millivolts = f32::from(counts) * 3300.0 / 4096.0;
        Some(((27.0 - (millivolts - 706.0) / 1.721) * 1000.0) as i32)
    }
}

impl Led for Output<'static> {
    fn set_lit(&mut self, lit: bool) {
        self.set_level(lit.into());
    }
}

#[interrupt]
unsafe fn SWI_IRQ_0() {
    // SAFETY: this is the interrupt that the executor was started with.
    unsafe { TIER_EXECUTOR.on_interrupt() }
}

#[embassy_executor::task]
async fn run_adapter(adapter: Adapter<usb::Driver<'static, USB>>) {
    adapter.run().await;
}

#[cortex_m_rt::entry]
fn main() -> ! {
    static CORE_1_STACK: ConstStaticCell<Stack<CORE_1_STACK_BYTES>> =
        ConstStaticCell::new(Stack::new());

    let chip = embassy_rp::init(Default::default());
    watchdog().start(crate::WATCHDOG_TIMEOUT);
    chancery::trace::set_core_id_fn(|| multicore::current_core() as usize);
    interrupt::SWI_IRQ_0.set_priority(Priority::P3);
    TIER.set(TIER_EXECUTOR.start(interrupt::SWI_IRQ_0));
    multicore::spawn_core1(chip.CORE1, CORE_1_STACK.take(), || {
        let executor = THREAD_EXECUTORS[1].init(Executor::new());
        executor.run(|spawner| CORE_1.set(spawner.make_send()))
    });

    let (adapter, network) =
        Adapter::new(usb::Driver::new(chip.USB, Interrupts), RoscRng.next_u64());
    let parts = Parts {
        network,
        flash: Flash::new_blocking(chip.FLASH),
        sensor: Thermometer {
            adc: Adc::new_blocking(chip.ADC, Default::default()),
            channel: adc::Channel::new_temp_sensor(chip.ADC_TEMP_SENSOR),
        },
        led: Output::new(chip.PIN_25, Level::Low),
    };
    THREAD_EXECUTORS[0].init(Executor::new()).run(|spawner| {
        spawner.spawn(run_adapter(adapter).expect("the adapter starts once"));
        crate::start(spawner, parts);
    })
}

// The default handler spins, which the crash record would take for a hang.
#[cortex_m_rt::exception]
unsafe fn HardFault(_: &cortex_m_rt::ExceptionFrame) -> ! {
    panic!("hard fault")
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    SUPERVISOR.record_panic();
    Rp2350::reset()
}
