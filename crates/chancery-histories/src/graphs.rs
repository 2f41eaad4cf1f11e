//! The catalogue's graphs, as the build script declares them, behind one interface.

use std::pin::Pin;

use chancery::{
    ControlCommand, ControlOp, DeferredShrink, Fault, Profile, ResourceSlot, SpawnerSlot,
    Supervisor, TaskNode, WorkQueue, supervisor_graph,
};
use embassy_executor::Spawner;
use embassy_time::Duration;

use crate::audit::faults::{on_event, on_fatal};
use crate::history::Call;
use crate::resources::{Handle, Parcel, Token};
use crate::shape::Millis;
use crate::worker::work;

include!(concat!(env!("OUT_DIR"), "/graphs.rs"));

pub type Boxed<T> = Pin<Box<dyn Future<Output = T>>>;
/// A job is how long it takes.
pub type Jobs = WorkQueue<Millis, 4>;

/// The statics that belong to one node.
pub struct Fittings {
    pub node: &'static TaskNode,
    pub token: Option<&'static ResourceSlot<Token>>,
    pub handle: Option<&'static ResourceSlot<Handle>>,
    pub parcel: Option<&'static ResourceSlot<Parcel>>,
    pub jobs: Option<&'static Jobs>,
}

pub struct Rig {
    pub calls: Box<dyn Calls>,
    pub executors: Vec<&'static SpawnerSlot>,
    pub profiles: Vec<&'static Profile>,
    pub fittings: Vec<Fittings>,
}

/// A `Supervisor` of any size.
pub trait Calls {
    fn attach(&self, spawner: Spawner);
    fn run(&self, spawner: Spawner) -> Boxed<()>;
    fn run_pools(&self, spawner: Spawner) -> Boxed<()>;
    fn resume_pausable(&self);
    fn call(&self, call: Call, rig: &Rig, spawner: Spawner) -> Boxed<Result<(), Fault>>;
}

impl<const N: usize> Calls for Supervisor<N> {
    fn attach(&self, spawner: Spawner) {
        Supervisor::attach(self, spawner);
    }

    fn run(&self, spawner: Spawner) -> Boxed<()> {
        let supervisor: Self = *self;
        Box::pin(async move { Supervisor::run(&supervisor, spawner).await })
    }

    fn run_pools(&self, spawner: Spawner) -> Boxed<()> {
        Box::pin(Supervisor::run_pools(self, spawner))
    }

    fn resume_pausable(&self) {
        Supervisor::resume_pausable(self);
    }

    fn call(&self, call: Call, rig: &Rig, spawner: Spawner) -> Boxed<Result<(), Fault>> {
        let node = |index: usize| rig.fittings[index].node;
        let apply = |index: usize, op: ControlOp| {
            let node: &TaskNode = node(index);
            Box::pin(self.try_apply_control(ControlCommand { node, op }, spawner))
        };
        match call {
            Call::Start => Box::pin(self.try_start(spawner)),
            Call::Teardown => Box::pin(self.try_teardown()),
            Call::RespawnTerminate => Box::pin(self.try_respawn_terminate(spawner)),
            Call::Enter(profile) => Box::pin(self.try_enter(rig.profiles[profile])),
            Call::StartNode(index) => Box::pin(self.try_start_node(node(index), spawner)),
            Call::StopNode(index) => Box::pin(self.try_stop_node(node(index))),
            Call::Restart(index) => Box::pin(self.try_restart(node(index))),
            Call::Activate(index) => apply(index, ControlOp::Activate),
            Call::Deactivate(index) => apply(index, ControlOp::Deactivate),
            Call::Acquire(_) => unreachable!("a lease comes from its node"),
        }
    }
}
