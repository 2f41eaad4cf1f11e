//! Every form of declaration, in one graph.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use chancery_sim::{Sim, current_core};
use embassy_executor::{SpawnError, Spawner};
use embassy_supervisor::{DeferredShrink, Supervisor, TaskNode, supervisor_graph};
use embassy_time::Duration;

const fn policy() -> DeferredShrink {
    DeferredShrink::new(Duration::from_secs(1))
}

supervisor_graph! {
    executor CORE1;
    node GENERIC = Terminate, deps: [WEB,], task: generic::<u16>, pool_size: 2,;
    node FAR = Terminate, deps: [], executor: CORE1, task: extra((current_core() as u32 + 1) * next());
    node SPAWNED = Terminate, deps: [FAR], spawn: task(next());
    node CLOSURE = Terminate, deps: [#[cfg(any())] OFF],
        spawn: |spawner: Spawner| -> Result<(), SpawnError> {
            spawner.spawn(task(&CLOSURE, 0)?);
            Ok(())
        };
    #[cfg(any())]
    node ABSENT = Terminate, deps: [], task: missing;
    node OFF = Terminate, deps: [], task: extra(0), disabled;
    node OWN = Terminate, deps: [];
    node USER = Terminate, deps: [], slot_timeout: 500, task: user(7), resources: [
        LENT: Vec<u8>, #[cfg(any())] GONE: Missing, EATEN: consume String, PORT: shared u16,
        COUNTED: consume local Rc<u8>, POINTER: local shared *const u8,
    ];
    pool WEB = [Terminate, OnDemand], deps: [], task: member, resources: [PORT: shared u16],
        policy: DeferredShrink = policy(), min: 1, max: 2, slot_timeout: 200;
    #[cfg(any())]
    pool NO_POOL = [Terminate], deps: [], task: missing, policy: Missing::new(), min: 1, max: 1;
}

thread_local! {
    static BEGUN: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

fn next() -> u32 {
    static COUNT: AtomicU32 = AtomicU32::new(1);
    COUNT.fetch_add(1, Relaxed)
}

async fn extra(node: &'static TaskNode, value: u32) {
    BEGUN.with_borrow_mut(|begun| begun.push(format!("{}={value}", node.name)));
    node.wait_shutdown().await;
    node.ack_dropped();
}

#[embassy_executor::task(pool_size = 2)]
async fn task(node: &'static TaskNode, value: u32) {
    extra(node, value).await;
}

async fn generic<T>(node: &'static TaskNode) {
    extra(node, size_of::<T>() as u32).await;
}

async fn member(node: &'static TaskNode, port: u16) {
    extra(node, port.into()).await;
}

async fn user(
    node: &'static TaskNode,
    lent: &mut Vec<u8>,
    eaten: String,
    port: u16,
    counted: Rc<u8>,
    pointer: *const u8,
    last: u8,
) {
    lent.extend([eaten.len() as u8, *counted, pointer.is_null().into(), last]);
    extra(node, port.into()).await;
}

async fn cycle(sim: Sim) -> String {
    EATEN.provide("ab".into());
    COUNTED.provide(Rc::new(3));
    let supervisor = Supervisor::new(&GRAPH);
    supervisor.start(sim.spawner()).await.unwrap();
    sim.settle().await;
    assert!(OWN.is_running());
    sim.spawn(async {
        OWN.wait_shutdown().await;
        OWN.ack_dropped();
    });
    supervisor.teardown().await;
    let mut begun = BEGUN.take();
    begun.sort();
    begun.join(" ")
}

#[chancery_sim::test]
async fn each_worker_gets_its_arguments_anew_for_each_run(sim: Sim) {
    CORE1.set(sim.core().spawner());
    LENT.provide(Vec::new());
    PORT.provide(80);
    POINTER.provide(std::ptr::null());
    let expected =
        |far, spawned| format!("closure=0 far={far} generic=2 spawned={spawned} user=80 web0=80");
    assert_eq!(cycle(sim).await, expected(2, 2));
    assert_eq!(cycle(sim).await, expected(6, 4));
    assert_eq!(LENT.take().unwrap(), [2, 3, 1, 7, 2, 3, 1, 7]);
    assert_eq!((EATEN.take(), PORT.get()), (None, Some(80)));
}

#[test]
fn an_absent_node_keeps_its_index() {
    let names = GRAPH.nodes.map(|node| node.map_or("_", |node| node.name));
    let expected = "generic far spawned closure _ off own user web0 web1 _";
    assert_eq!(names.join(" "), expected);
    assert_eq!(GRAPH.pools.len(), 1);
}

#[test]
fn a_pool_emits_its_members_and_bounds() {
    let members: &[TaskNode; WEB_MEMBERS] = &WEB;
    let bounds: [usize; 2] = [WEB_MIN, WEB_MAX];
    assert_eq!((members.len(), bounds), (WEB_POOL.nodes.len(), [1, 2]));
}
