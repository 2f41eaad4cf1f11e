//! Stand-ins for the drivers, and the [`World`] that makes them misbehave.

use std::fmt;
use std::sync::{Mutex, MutexGuard};

use chancery::ErrorCode;
use embassy_sync::blocking_mutex::raw::CriticalSectionRawMutex;
use embassy_sync::signal::Signal;
use embassy_time::{Duration, Timer};

const MODEM_BOOT_TIME: Duration = Duration::from_secs(4);
const FLASH_WRITE_TIME: Duration = Duration::from_millis(300);

/// All that is outside the firmware. The demo and the tests change it and look at it.
#[derive(Debug)]
pub struct World {
    /// How many of the modem's next boots find no network.
    pub failing_boots: u32,
    /// How the modem behaves until its next boot.
    pub modem: ModemCondition,
    /// Whether the thermometer has stopped answering.
    pub thermometer_dead: bool,
    /// How often the modem has booted.
    pub modem_boots: u32,
    /// What the server has received.
    pub messages: Vec<&'static str>,
    /// How many readings the sensors have given.
    pub readings_taken: usize,
    /// How many readings are in flash.
    pub readings_stored: usize,
}

/// What a booted modem does with a command.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ModemCondition {
    /// It answers.
    Healthy,
    /// It answers with an error.
    LinkLost,
    /// It never answers.
    Hung,
}

static WORLD: Mutex<World> = Mutex::new(World {
    failing_boots: 0,
    modem: ModemCondition::Healthy,
    thermometer_dead: false,
    modem_boots: 0,
    messages: Vec::new(),
    readings_taken: 0,
    readings_stored: 0,
});

static PRESSED: Signal<CriticalSectionRawMutex, ()> = Signal::new();

/// Borrows the world. Do not keep it across an `await`.
pub fn world() -> MutexGuard<'static, World> {
    WORLD.lock().expect("a panic ends the simulation")
}

/// What the button's interrupt does.
pub fn press_button() {
    PRESSED.signal(());
}

/// The peripherals, as a HAL would hand them over.
#[derive(Default)]
pub struct Board {
    pub(crate) flash: Flash,
    pub(crate) uart: Uart,
    pub(crate) i2c: I2c,
    pub(crate) button: Button,
}

/// The serial port to the modem.
#[derive(Default)]
pub struct Uart(());

impl Uart {
    pub(crate) async fn boot_modem(&mut self) -> Result<Stack, ModemError> {
        world().modem_boots += 1;
        Timer::after(MODEM_BOOT_TIME).await;
        let mut world = world();
        if world.failing_boots > 0 {
            world.failing_boots -= 1;
            return Err(ModemError::NoNetwork);
        }
        world.modem = ModemCondition::Healthy;
        Ok(Stack {
            boot: world.modem_boots,
        })
    }

    pub(crate) async fn check_link(&mut self) -> Result<(), ModemError> {
        let condition: ModemCondition = world().modem;
        match condition {
            ModemCondition::Healthy => Ok(()),
            ModemCondition::LinkLost => Err(ModemError::LinkLost),
            ModemCondition::Hung => std::future::pending().await,
        }
    }
}

/// A handle to the network, good until the modem boots again.
#[derive(Clone, Copy)]
pub struct Stack {
    boot: u32,
}

impl Stack {
    pub(crate) fn send(self, message: &'static str) -> Result<(), ModemError> {
        let mut world = world();
        assert_eq!(self.boot, world.modem_boots, "a stale stack was used");
        if world.modem != ModemCondition::Healthy {
            return Err(ModemError::LinkLost);
        }
        world.messages.push(message);
        Ok(())
    }
}

/// Why the modem failed. The number shows in the node's status.
#[derive(Clone, Copy, Debug)]
pub enum ModemError {
    /// It could not register.
    NoNetwork = 30,
    /// It had a link, and lost it.
    LinkLost = 31,
}

impl fmt::Display for ModemError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::NoNetwork => "no network",
            Self::LinkLost => "link lost",
        })
    }
}

impl std::error::Error for ModemError {}

/// A handle to the bus that the sensors share.
#[derive(Clone, Copy, Default)]
pub struct I2c(());

/// A chip on the bus, and its address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Chip {
    /// Senses motion.
    Accelerometer = 25,
    /// Senses temperature.
    Thermometer = 72,
}

impl I2c {
    pub(crate) fn read(self, chip: Chip) -> Result<i16, NoAnswer> {
        let mut world = world();
        if chip == Chip::Thermometer && world.thermometer_dead {
            return Err(NoAnswer(chip));
        }
        world.readings_taken += 1;
        Ok(21)
    }
}

/// A chip did not acknowledge its address.
#[derive(Debug)]
pub struct NoAnswer(Chip);

impl ErrorCode for NoAnswer {
    fn code(&self) -> u8 {
        self.0 as u8
    }
}

/// Where readings are kept.
#[derive(Default)]
pub struct Flash(());

impl Flash {
    pub(crate) async fn write(&mut self, readings: &[i16]) {
        Timer::after(FLASH_WRITE_TIME).await;
        world().readings_stored += readings.len();
    }
}

/// The SOS button.
#[derive(Default)]
pub struct Button(());

impl Button {
    pub(crate) async fn wait_for_press(&mut self) {
        PRESSED.wait().await;
    }
}
