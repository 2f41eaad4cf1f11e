//! What reaches the `log` crate.

use log::{LevelFilter, Log, Metadata, Record};

use crate::support::*;

struct JournalLogger;

impl Log for JournalLogger {
    fn enabled(&self, _: &Metadata<'_>) -> bool {
        true
    }

    fn log(&self, record: &Record<'_>) {
        assert_eq!(record.target(), "chancery");
        note(record.args().to_string());
    }

    fn flush(&self) {}
}

fn log_down_to(level: LevelFilter) {
    log::set_logger(&JournalLogger).unwrap();
    log::set_max_level(level);
}

#[chancery_sim::test]
async fn each_transition_is_logged_with_its_node(sim: Sim) {
    supervisor_graph! { node USB_NET = Terminate, task: serve; }
    log_down_to(LevelFilter::Trace);
    let supervisor = Supervisor::new(&GRAPH);
    supervisor.start(sim.spawner()).await.unwrap();
    let up = ["usb-net: starting", "+usb-net", "usb-net: running"];
    assert_eq!(journal(), up);
    supervisor.teardown().await;
    let down = ["usb-net: stopping", "-usb-net", "usb-net: stopped"];
    assert_eq!(journal(), down);
}

#[chancery_sim::test]
async fn a_workers_error_and_its_fault_are_logged_as_errors(sim: Sim) {
    supervisor_graph! { node MODEM = Terminate, task: modem; }
    async fn modem(_: &'static TaskNode) -> Result<(), &'static str> {
        Err("no SIM")
    }
    log_down_to(LevelFilter::Error);
    let result = Supervisor::new(&GRAPH).start(sim.spawner()).await;
    assert!(result.is_err());
    assert_eq!(journal(), ["modem: \"no SIM\"", "modem: returned error 0"]);
}

#[chancery_sim::test]
async fn an_error_that_cannot_be_printed_is_logged_by_its_variant(sim: Sim) {
    supervisor_graph! { node MODEM = Terminate, task: modem; }
    enum Trouble {
        _Power,
        Antenna,
    }
    async fn modem(_: &'static TaskNode) -> Result<(), Trouble> {
        Err(Trouble::Antenna)
    }
    log_down_to(LevelFilter::Error);
    let result = Supervisor::new(&GRAPH).start(sim.spawner()).await;
    assert!(result.is_err());
    assert_eq!(journal(), ["modem: returned error 1"]);
}
