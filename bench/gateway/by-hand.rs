// As many tasks as the gateway's graph has nodes, with the same work and no supervisor.

use embassy_executor::{Spawner, task};

use crate::contender::{Graph, workers};

#[task]
fn net() -> impl Future<Output = ()> { workers::plain::<0>() }
#[task]
fn listener() -> impl Future<Output = ()> { workers::plain::<1>() }
#[task(pool_size = 4)]
fn http() -> impl Future<Output = ()> { workers::plain::<2>() }
#[task]
fn sampler() -> impl Future<Output = ()> { workers::resilient::<3>() }
#[task]
fn filter() -> impl Future<Output = ()> { workers::resilient::<4>() }
#[task]
fn beacon() -> impl Future<Output = ()> { workers::plain::<5>() }
#[task]
fn ota() -> impl Future<Output = ()> { workers::plain::<6>() }
#[task]
async fn trial() { crate::probe::Run::begin(7); }

pub static GRAPH: Graph = Graph(|spawner| {
    spawner.spawn(net().unwrap());
    spawner.spawn(listener().unwrap());
    spawner.spawn(http().unwrap());
    spawner.spawn(sampler().unwrap());
    spawner.spawn(filter().unwrap());
    spawner.spawn(beacon().unwrap());
    spawner.spawn(trial().unwrap());
    // Linked, as a disabled node is.
    if core::hint::black_box(false) {
        spawner.spawn(ota().unwrap());
    }
});

pub fn fill_slots(_spawner: Spawner) {}

pub fn deactivate_network() {}

pub fn activate_pool() {}

pub fn mark_first_member_busy() {}
