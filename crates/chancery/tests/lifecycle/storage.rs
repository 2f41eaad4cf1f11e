//! What supervision adds to a task's RAM, read from this executable's symbols.
//!
//! `--nocapture` prints the figures.
#![cfg(target_os = "linux")] // Only ELF records the size of a symbol.

use std::hint::black_box;

use chancery::{Supervisor, TaskNode, supervisor_graph};
use chancery_sim::Sim;
use object::{Object, ObjectSymbol, SymbolKind};

/// Some pointers and discriminants, at 64 bits each.
const SMALL: u64 = 96;

supervisor_graph! {
    executor OTHER;
    node SIZED_PLAIN = Terminate, task: big;
    node SIZED_EXTRA = Terminate, task: big_with(black_box(0));
    node SIZED_REMOTE = Terminate, executor: OTHER, task: big;
    node SIZED_WRAPPED = Terminate, task: wrapped;
    node SIZED_BYTE = Terminate, task: borrow, resources: [BYTE: u8];
    node SIZED_LOAN = Terminate, task: borrow, resources: [KILOBYTE: [u8; 1024]];
    node SIZED_BOTH = Terminate, task: big_with, resources: [SECOND_KILOBYTE: [u8; 1024]];
    node SIZED_UNSUPERVISED = Terminate, spawn: sized_by_hand;
}

async fn big(node: &'static TaskNode) {
    let mut buffer = [0_u8; 4096];
    node.wait_shutdown().await;
    black_box(&mut buffer);
}

async fn big_with<T>(node: &'static TaskNode, _: T) {
    big(node).await;
}

async fn wrapped(node: &'static TaskNode) {
    node.until_shutdown(big(node)).await;
}

async fn borrow<T>(node: &'static TaskNode, _: &mut T) {
    node.wait_shutdown().await;
}

#[embassy_executor::task]
async fn sized_by_hand(node: &'static TaskNode) {
    big(node).await;
}

/// The size of the `POOL` static that embassy makes for the task with `name` in its own.
fn storage_of(name: &str) -> u64 {
    let bytes: Vec<u8> = std::fs::read(std::env::current_exe().unwrap()).unwrap();
    let file = object::File::parse(&*bytes).unwrap();
    let sizes: Vec<u64> = file
        .symbols()
        .filter(|symbol| symbol.kind() == SymbolKind::Data)
        .filter(|symbol| {
            let symbol: &str = symbol.name().unwrap_or_default();
            symbol.contains(name) && symbol.contains("4POOL")
        })
        .map(|symbol| symbol.size())
        .collect();
    assert_eq!(sizes.len(), 1, "symbols for {name}");
    println!("{name}: {} bytes", sizes[0]);
    sizes[0]
}

#[chancery_sim::test]
async fn a_large_future_is_stored_once(sim: Sim) {
    // Keeps the linker from dropping the tasks.
    Supervisor::new(&GRAPH).attach(sim.spawner());
    let by_hand: u64 = storage_of("sized_by_hand");
    assert!(by_hand > 4096);
    for name in [
        "SIZED_PLAIN",
        "SIZED_EXTRA",
        "SIZED_REMOTE",
        "SIZED_WRAPPED",
    ] {
        assert!(
            (4096..by_hand + SMALL).contains(&storage_of(name)),
            "{name}"
        );
    }
}

#[test]
fn a_loan_costs_one_copy_of_the_value() {
    assert!(size_of_val(&KILOBYTE) as u64 <= 1024 + SMALL);
    println!("slot: {} bytes", size_of_val(&KILOBYTE));
    assert!(storage_of("SIZED_LOAN") <= storage_of("SIZED_BYTE") + 1024);
    assert!(storage_of("SIZED_BOTH") <= storage_of("sized_by_hand") + 1024 + SMALL);
}
