//! A cellular tracker on simulated hardware.
//!
//! The graph below is all of its recovery. The [`workers`] do their jobs and return their errors.

pub mod console;
pub mod hardware;
pub mod workers;

use chancery::{DeferredShrink, Supervisor, supervisor_graph};
use embassy_executor::Spawner;
use embassy_time::Duration;

use crate::hardware::{Board, Button, Chip, Flash, I2c, Stack, Uart};

supervisor_graph! {
    on_event: console::show_event;

    /// Stops after all that write to it, and has time to flush.
    node LOGGER = Terminate, task: workers::logger, resources: [FLASH: Flash], ack_timeout: 5s;

    /// Runs while the uplink or a lease needs it.
    node MODEM = OnDemand, task: workers::modem, resources: [UART: Uart], provides: [STACK],
        start_timeout: 20s, watchdog: 3s, restart: on_failure, backoff: 1s..1min, linger: 10s;
    /// Depends on the modem, because it uses the modem's stack.
    node UPLINK = Terminate, task: workers::uplink, resources: [STACK: shared Stack],
        restart: on_failure;

    node MOTION = Terminate, deps: [LOGGER], task: workers::sensor(Chip::Accelerometer),
        resources: [I2C: shared I2c], restart: on_failure;
    node THERMO = Terminate, deps: [LOGGER], task: workers::sensor(Chip::Thermometer),
        resources: [I2C: shared I2c], restart: on_failure, backoff: 2s..1min, max_restarts: 1,
        optional;

    /// Grows while recorded tracks wait to be compressed.
    pool PACKER = [Terminate, OnDemand], task: workers::packer,
        policy: DeferredShrink::new(Duration::from_secs(2)), min: 1, max: 2;

    node SOS = Terminate, task: workers::sos, resources: [BUTTON: Button], cancel;

    profile NIGHT = [MOTION, SOS];
}

/// The handle for profiles, sleep and waking.
pub static SUPERVISOR: Supervisor<8> = Supervisor::new(&GRAPH);

/// Hands the peripherals to the graph, and runs it.
pub fn boot(spawner: Spawner, board: Board) {
    FLASH.provide(board.flash);
    UART.provide(board.uart);
    I2C.provide(board.i2c);
    BUTTON.provide(board.button);
    spawner.spawn(supervise(spawner).expect("the tracker boots once"));
}

#[embassy_executor::task]
async fn supervise(spawner: Spawner) {
    SUPERVISOR.run(spawner).await
}
