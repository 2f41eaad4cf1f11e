//! Nodes start, fail and stop. `cargo xtask qemu` decodes the log, and compares it with `expected.txt`.
#![no_std]
#![no_main]

use core::panic::PanicInfo;

use board_common::host::exit;
use chancery::{Fault, Supervisor, TaskNode, supervisor_graph};
use defmt_semihosting as _;
use embassy_executor::Spawner;
use embassy_time::Timer;

supervisor_graph! {
    on_fatal: end;

    node BUS = Terminate, task: serve;
    node APP = Terminate, deps: [BUS], task: serve;

    node FORMAT = Terminate, task: fail(OnlyFormat::NoCarrier { tries: 3 }), cancel, disabled, optional;
    node DEBUG = Terminate, task: fail(OnlyDebug::Nack(0x48)), cancel, disabled, optional;
    node BOTH = Terminate, task: fail(Both), cancel, disabled, optional;
    node NEITHER = Terminate, task: fail(Neither), cancel, disabled, optional;
    node STARVED = Terminate, task: count, resources: [COUNTER: u32], disabled, optional;
    node VITAL = Terminate, task: fail(200_u8), cancel, disabled;
}

#[derive(defmt::Format)]
enum OnlyFormat {
    #[expect(dead_code, reason = "it gives the next variant the code 1")]
    Busy,
    NoCarrier {
        tries: u8,
    },
}

#[derive(Debug)]
enum OnlyDebug {
    Nack(#[expect(dead_code, reason = "only `Debug` reads it")] u8),
}

#[derive(Debug)]
struct Both;

impl defmt::Format for Both {
    fn format(&self, formatter: defmt::Formatter<'_>) {
        defmt::write!(formatter, "through Format");
    }
}

struct Neither;

async fn serve(node: &'static TaskNode) {
    node.wait_shutdown().await;
}

async fn fail<E>(error: E) -> Result<(), E> {
    Timer::after_millis(1).await;
    Err(error)
}

async fn count(_: &'static TaskNode, counter: &mut u32) {
    *counter += 1;
}

#[embassy_executor::main]
async fn main(spawner: Spawner) {
    board_mps2_an385::init();
    let supervisor = Supervisor::new(&GRAPH);
    supervisor.start(spawner).await.unwrap();
    supervisor.teardown().await;

    for node in [&FORMAT, &DEBUG, &BOTH, &NEITHER, &STARVED, &VITAL] {
        node.set_disabled(false);
        let started = supervisor.try_start_node(node, spawner).await;
        Timer::after_millis(10).await;
        defmt::println!("{}: {}, then {}", node, started, node.status());
    }
    panic!("the last failure must be fatal");
}

fn end(fault: Fault) -> ! {
    defmt::println!("on_fatal: {}", fault);
    // Everything goes through defmt, as plain text would corrupt its frames.
    defmt::println!("PASS");
    exit(0)
}

#[panic_handler]
fn panic(info: &PanicInfo) -> ! {
    defmt::println!("{}", defmt::Display2Format(info));
    exit(1)
}
