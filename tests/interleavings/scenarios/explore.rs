//! Runs a scenario under loom, as deeply as `CHANCERY_INTERLEAVINGS` says.

use std::cell::Cell;
use std::io::Write;
use std::sync::Mutex;
use std::{env, io, panic, process, thread};

use chancery_loom_core::execution;
use embassy_executor::STACK_SIZE;

use crate::board::Board;

const DEPTH_VARIABLE: &str = "CHANCERY_INTERLEAVINGS";

/// Loom's limit on the steps of one execution. A livelock exceeds it.
const MAX_STEPS: usize = 30_000;

thread_local! {
    /// The number of the present interleaving in its search.
    static NUMBER: Cell<u64> = const { Cell::new(0) };
}

#[derive(Clone, Copy)]
struct Bounds {
    /// Switches away from a core that could have gone on. Any other switch is free.
    preemptions: usize,
    /// Loads that see a value which has been overwritten.
    stale_loads: u32,
}

/// Prints a line for each search: its preemptions, its interleavings and the scenario's name.
pub fn explore(scenario: fn(&Board)) {
    // The runtime's list of watchers is the one static that is not copied for each execution.
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _turn = ONE_AT_A_TIME.lock();
    let search_to = |preemptions: usize, stale_loads: u32, traced: Option<u64>| {
        let bounds = Bounds {
            preemptions,
            stale_loads,
        };
        search(scenario, bounds, traced)
    };
    // One more preemption takes 20 to 100 times as many interleavings, so a search goes deeper only
    // from `affordable` or fewer. Returns the last bound.
    let deepen = |stale_loads: u32, affordable: u64| {
        (1..=6).find(|&preemptions| search_to(preemptions, stale_loads, None) > affordable)
    };
    match env::var(DEPTH_VARIABLE).as_deref() {
        Err(_) => _ = search_to(0, u32::MAX, None),
        Ok("quick") => _ = deepen(1, 25),
        Ok("full") => {
            if deepen(3, 400) == Some(1) {
                search_to(2, 0, None);
            }
        }
        Ok(replay) => {
            let numbers: Result<Vec<u32>, _> = replay.split(',').map(str::parse).collect();
            let Ok(&[preemptions, stale_loads, number]) = numbers.as_deref() else {
                panic!("{DEPTH_VARIABLE} must be `quick`, `full`, or what a failure has printed");
            };
            search_to(preemptions as usize, stale_loads, Some(number.into()));
        }
    }
}

/// Returns how many interleavings there are within the bounds.
fn search(scenario: fn(&Board), bounds: Bounds, traced: Option<u64>) -> u64 {
    let name = thread::current().name().unwrap_or_default().to_owned();
    exit_on_panic(name.clone(), bounds);
    let mut model = loom::model::Builder::new();
    model.preemption_bound = Some(bounds.preemptions);
    model.max_branches = MAX_STEPS;
    // Loom's own environment variables could end the search early, as if it had passed.
    (model.max_permutations, model.max_duration) = (None, None);
    NUMBER.set(0);
    model.check(move || {
        NUMBER.set(NUMBER.get() + 1);
        // SAFETY: the last execution's tasks and threads are gone.
        unsafe { execution::reset(bounds.stale_loads, traced == Some(NUMBER.get())) };
        // The stack of loom's first thread is small.
        let thread = loom::thread::Builder::new().stack_size(STACK_SIZE);
        let spawned = thread.spawn(move || Board::play(scenario));
        spawned.expect("loom's spawn cannot fail");
    });
    println!("\nsearched: {} {} {name}", bounds.preemptions, NUMBER.get());
    NUMBER.get()
}

/// Unwinding would run destructors that call loom again, and abort with the cause buried.
fn exit_on_panic(name: String, bounds: Bounds) {
    panic::set_hook(Box::new(move |panic| {
        // Loom ends each of its threads with a panic that has no text.
        if panic.payload_as_str().is_none() {
            return;
        }
        // Not `eprintln!`, whose output the test harness would hold back.
        let _ = writeln!(
            io::stderr(),
            "\n{name} {panic}\nTo see each access: {DEPTH_VARIABLE}={},{},{} \
             cargo test -p chancery-interleavings {name} -- --nocapture",
            bounds.preemptions,
            bounds.stale_loads,
            NUMBER.get(),
        );
        process::exit(1);
    }));
}
