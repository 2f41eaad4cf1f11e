//! Every name and shape. Most of this file is checked by compiling it.

use chancery_sim::Sim;
use embassy_executor::{SendSpawner, SpawnError, SpawnToken, Spawner};
use embassy_supervisor::*;
use embassy_time::{Duration, Instant};

type Node = &'static TaskNode;

supervisor_graph! {
    node APP = Terminate, deps: [NET], task: serve;
    node NET = Terminate, deps: [], task: serve;
}

async fn serve(node: Node) {
    node.wait_shutdown().await;
    node.ack_dropped();
}

static SUPERVISOR: Supervisor<2> = Supervisor::new(&GRAPH);

const _: Option<&TaskHandle> = None;
const _: [fn(&TaskNode) -> bool; 5] = [
    TaskNode::shutdown_requested,
    TaskNode::is_running,
    TaskNode::is_busy,
    TaskNode::is_disabled,
    TaskNode::is_detached,
];
const _: [fn(&TaskNode); 3] = [
    TaskNode::ack_dropped,
    TaskNode::mark_busy,
    TaskNode::mark_idle,
];
const _: [fn(&TaskNode, bool); 2] = [TaskNode::set_disabled, TaskNode::set_detached];
const _: fn(Node, &SpawnToken<()>) = TaskNode::adopt;
const _: fn(Node, u32) = TaskNode::set_task_id;
const _: fn(Node, ControlOp) = request_control;
const _: fn(&Supervisor<2>) = Supervisor::resume_pausable;
const _: fn(&PoolStats) -> u8 = PoolStats::idle;

// Users match on these with no wildcard arm.
const _: fn(Mode) = |(Mode::Terminate | Mode::Pause | Mode::OnDemand)| ();
const _: fn(ControlOp) = |(ControlOp::Activate | ControlOp::Deactivate)| ();
const _: fn(ScaleAction) = |(ScaleAction::None | ScaleAction::Grow | ScaleAction::Shrink)| ();
const _: fn(PoolAction) -> Option<Node> = |action| match action {
    PoolAction::None => None,
    PoolAction::Start(node) | PoolAction::Stop(node) => Some(node),
};

#[test]
fn the_graph_can_be_read_field_by_field() {
    let graph: &'static Graph<2> = &GRAPH;
    let nodes: &'static [Option<Node>; 2] = graph.nodes;
    let deps: &'static [&'static [u8]; 2] = graph.deps;
    let order: [u8; 2] = graph.order;
    let pools: &'static [&'static dyn Pool] = graph.pools;
    assert_eq!(nodes.map(|node| node.unwrap().name), ["app", "net"]);
    assert_eq!((*deps, order, pools.len()), ([&[1][..], &[]], [1, 0], 0));
}

#[test]
fn modes_and_nodes_can_be_printed() {
    let modes = [APP.mode, Mode::Pause, Mode::OnDemand].map(|mode| mode.as_str());
    assert_eq!(modes, ["terminate", "pause", "ondemand"]);
    assert!(format!("{APP:?}").contains("app"));
}

#[chancery_sim::test]
async fn any_number_of_supervisors_drive_one_graph(sim: Sim) {
    let (spawner, second): (Spawner, _) = (sim.spawner(), Supervisor::new(&GRAPH));
    let started: Result<(), SpawnError> = SUPERVISOR.start(spawner).await;
    let () = second.teardown().await;
    assert!(started.is_ok() && !NET.is_running());
    let respawned: Result<(), SpawnError> = SUPERVISOR.respawn_terminate(spawner).await;
    let () = second.stop_node(&APP).await;
    assert!(respawned.is_ok() && NET.is_running() && !APP.is_running());
    let restarted: Result<(), SpawnError> = SUPERVISOR.start_node(&APP, spawner).await;
    assert!(restarted.is_ok() && APP.is_running());
    let (node, op) = (&APP, ControlOp::Deactivate);
    let () = second
        .apply_control(ControlCommand { node, op }, spawner)
        .await;
    assert!(APP.is_disabled() && !APP.is_running());
}

#[chancery_sim::test]
async fn slots_work_outside_any_graph(sim: Sim) {
    static EXECUTOR: SpawnerSlot = SpawnerSlot::new();
    let ready = sim.spawn(EXECUTOR.ready());
    sim.settle().await;
    assert!(EXECUTOR.get().is_none() && !ready.is_finished());
    EXECUTOR.set(sim.spawner().make_send());
    let _: SendSpawner = ready.await;

    static VALUE: ResourceSlot<u8> = ResourceSlot::new();
    let gate: &dyn ResourceGate = &VALUE;
    VALUE.provide(1);
    assert_eq!((VALUE.get(), gate.is_filled()), (Some(1), true));
    assert_eq!((VALUE.take(), gate.is_filled()), (Some(1), false));
    VALUE.restore(2);
    assert_eq!(VALUE.take(), Some(2));
}

#[chancery_sim::test]
async fn a_policy_can_be_tried_on_its_own(_sim: Sim) {
    static POLICY: DeferredShrink = DeferredShrink::new(Duration::from_secs(5));
    let decide = |running, busy, at| {
        let (min, max) = (1, 4);
        let stats = PoolStats {
            running,
            busy,
            min,
            max,
        };
        POLICY.decide(stats, Instant::from_secs(at))
    };
    assert_eq!(decide(1, 1, 0), ScaleAction::Grow);
    assert_eq!(decide(3, 1, 0), ScaleAction::None);
    assert_eq!(POLICY.deferred_until(), Some(Instant::from_secs(5)));
    assert_eq!(decide(3, 1, 5), ScaleAction::Shrink);
    assert_eq!(POLICY.deferred_until(), None);
}

// A pool is declared with the macro, but its fields are public.
const _: fn(&ElasticPool<DeferredShrink>) = |pool| {
    let _: (&'static [Node], u8, u8) = (pool.nodes, pool.min, pool.max);
    let _: &DeferredShrink = &pool.policy;
};
const _: fn(&dyn Pool) = |pool| {
    let _: PoolAction = pool.evaluate(Instant::MIN);
    let _: Option<Instant> = pool.deferred_until();
    let _: &'static [Node] = pool.members();
};
