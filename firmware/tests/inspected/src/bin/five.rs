//! Five nodes: one busy, one failing, and one held by that.
#![no_std]
#![no_main]

use chancery::{Supervisor, supervisor_graph};
use embassy_executor::Spawner;
use inspected::{broken, busy, idle};

supervisor_graph! {
    node LOG = Terminate, task: idle::<512>, ack_timeout: 5s;
    node SENSOR = Terminate, deps: [LOG], task: busy(25);
    node MODEM = Terminate, after: [LOG], task: broken, restart: on_failure, backoff: 100ms..10min;
    node MQTT = Terminate, deps: [MODEM, SENSOR], task: idle::<2048>, restart: always;
    node OTA = OnDemand, deps: [MODEM], task: idle::<4096>, linger: 30s;
}

#[embassy_executor::main]
async fn main(spawner: Spawner) {
    board_mps2_an385::init();
    Supervisor::new(&GRAPH).run(spawner).await
}
