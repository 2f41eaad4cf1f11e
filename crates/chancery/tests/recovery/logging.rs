//! What reaches the log.

use crate::support::*;

struct JournalLogger;

impl log::Log for JournalLogger {
    fn enabled(&self, _: &log::Metadata<'_>) -> bool {
        true
    }

    fn log(&self, record: &log::Record<'_>) {
        note(format_args!("{} {}", record.level(), record.args()));
    }

    fn flush(&self) {}
}

#[chancery_sim::test]
async fn the_workers_own_error_and_then_its_fault_reach_the_log(sim: Sim) {
    supervisor_graph! {
        node MODEM = Terminate, task: modem, optional;
    }
    async fn modem(_: Node) -> Result<(), std::io::ErrorKind> {
        Err(std::io::ErrorKind::NotFound)
    }
    log::set_logger(&JournalLogger).unwrap();
    log::set_max_level(log::LevelFilter::Warn);
    run(sim, &GRAPH);
    sim.settle().await;
    expect(&["0 ERROR modem: NotFound", "0 ERROR modem: returned error 0"]);
}
