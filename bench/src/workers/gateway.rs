//! Stand-ins for the gateway's workers. Each takes and provides what the real one does, as numbers.

use core::hint::black_box;

use embassy_futures::select::{Either, select};
use embassy_supervisor::{ControlOp, TaskNode};

use crate::contender::{self, Exit};
use crate::graph::{HTTP, LINES, NET, STACK};
use crate::probe::Run;
use crate::work;

pub async fn net(node: &'static TaskNode, network: &mut u32) {
    let _run = Run::begin(0);
    STACK.provide(*network);
    select(node.wait_shutdown(), work::idle()).await;
    node.ack_dropped();
}

pub async fn listener(node: &'static TaskNode, storage: &mut u32, stack: u32) {
    let _run = Run::begin(1);
    LINES.provide(*storage + stack);
    select(node.wait_shutdown(), work::idle()).await;
    node.ack_dropped();
}

pub async fn sampler(node: &'static TaskNode, sensor: &mut u32) -> Exit {
    let _run = Run::begin(3);
    black_box(sensor);
    let ending = select(node.wait_shutdown(), work::tick::<3>(|| beat(node))).await;
    contender::exit(node, outcome(ending))
}

pub async fn filter(node: &'static TaskNode) -> Exit {
    let _run = Run::begin(4);
    let ending = select(node.wait_shutdown(), work::tick::<4>(|| beat(node))).await;
    contender::exit(node, outcome(ending))
}

pub async fn beacon(node: &'static TaskNode, led: &mut u32) {
    loop {
        let run = Run::begin(5);
        black_box(&mut *led);
        select(node.wait_shutdown(), work::idle()).await;
        drop(run);
        node.ack_dropped();
        node.wait_resume().await;
    }
}

pub async fn trial(node: &'static TaskNode, flash: u32) {
    let _run = Run::begin(7);
    black_box(flash);
    // In Chancery, returning is what says that a node has finished.
    if !cfg!(feature = "chancery") {
        node.ack_dropped();
    }
}

fn beat(_node: &'static TaskNode) {
    #[cfg(not(feature = "peer-0-3"))]
    _node.beat();
}

fn outcome(ending: Either<(), u8>) -> Result<(), u8> {
    // Opaque, or the compiler would remove the handling of errors.
    black_box(match ending {
        Either::First(()) => Ok(()),
        Either::Second(code) => Err(code),
    })
}

/// What the application does to the graph.
pub mod application {
    use embassy_executor::Spawner;

    use super::{ControlOp, HTTP, NET, contender};
    use crate::graph::{CORE_1, FLASH, LED, LINE_STORAGE, NETWORK, SENSOR, TIER};

    /// The benchmark has one executor, which stands for all three.
    pub fn fill_slots(spawner: Spawner) {
        TIER.set(spawner.make_send());
        CORE_1.set(spawner.make_send());
        NETWORK.provide(1);
        LINE_STORAGE.provide(1);
        SENSOR.provide(1);
        LED.provide(1);
        FLASH.provide(1);
    }

    pub fn deactivate_network() {
        contender::request(&NET, ControlOp::Deactivate);
    }

    pub fn activate_pool() {
        contender::request(&HTTP[0], ControlOp::Activate);
    }

    pub fn mark_first_member_busy() {
        HTTP[0].mark_busy();
    }
}
