//! The baseline: tasks spawned by hand, which never stop.
//!
//! The scripts run against it unchanged, through calls that do nothing, so that subtracting its size
//! removes the script, the probe, the executor and the time driver from the others'.

use core::future::{Ready, pending, ready};

use embassy_executor::Spawner;

pub struct Graph(pub fn(Spawner));

pub struct Supervisor(&'static Graph);

impl Supervisor {
    pub fn new(graph: &'static Graph) -> Self {
        Self(graph)
    }

    pub fn start(&self, spawner: Spawner) -> Ready<()> {
        (self.0.0)(spawner);
        ready(())
    }

    pub fn teardown(&self) -> Ready<()> {
        ready(())
    }

    pub fn resume_pausable(&self) {}

    pub fn respawn_terminate(&self, _spawner: Spawner) -> Ready<()> {
        ready(())
    }
}

pub fn pass(spawner: &Spawner) -> Spawner {
    *spawner
}

#[cfg(serves)]
#[embassy_executor::task]
pub async fn serve(spawner: Spawner) {
    (crate::graph::GRAPH.0)(spawner);
    pending::<()>().await;
}

pub fn deactivate_leaf() {}

pub fn activate_leaf() {}

pub fn mark_first_member_busy() {}

/// The workers' work, with no protocol around it.
pub mod workers {
    use crate::probe::Run;
    use crate::work;

    pub async fn plain<const I: usize>() {
        let _run = Run::begin(I);
        work::idle().await;
    }

    pub async fn relay<const I: usize>() {
        let _run = Run::begin(I);
        work::relay::<I>().await;
    }

    pub async fn resilient<const I: usize>() {
        let _run = Run::begin(I);
        work::tick::<I>(|| {}).await;
        // The baseline expects no stops.
        super::pending::<()>().await;
    }
}
