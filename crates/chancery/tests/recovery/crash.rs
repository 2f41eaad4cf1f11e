//! Which node the next boot names, and what becomes of it.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use chancery::{Crash, CrashCause, CrashStore};

use crate::device::Device;
use crate::support::*;

/// What the boot after `script` reports.
fn crash_after(script: &str) -> String {
    let mut device = Device::new();
    device.boot(script);
    device.boot("")
}

fn after_three_gps_panics() -> Device {
    let mut device = Device::new();
    for _ in 0..3 {
        device.boot("gps panics 10");
        assert_eq!(device.status("gps"), "running");
    }
    device
}

#[test]
fn a_first_boot_names_no_crash() {
    assert_eq!(Device::new().boot(""), "none");
}

#[test]
fn a_reset_while_idle_is_no_crash() {
    assert_eq!(crash_after(""), "none");
}

#[test]
fn a_panic_and_a_hang_name_their_node_on_any_executor() {
    for name in ["log", "alarm", "motor", "far"] {
        assert_eq!(
            crash_after(&format!("{name} panics 10")),
            format!("{name}: panicked")
        );
        assert_eq!(
            crash_after(&format!("{name} spins 10")),
            format!("{name}: hung")
        );
    }
}

#[test]
fn a_fatal_fault_keeps_its_cause_through_the_panic_that_follows() {
    assert_eq!(crash_after("log fails 10"), "log: returned error 7");
    assert_eq!(crash_after("map stalls 10"), "map: missed its heartbeat");
    assert_eq!(crash_after("main stores 10"), "flash: slot chip is empty");
}

#[test]
fn a_failure_that_was_not_fatal_is_no_crash() {
    assert_eq!(crash_after("gps fails 10"), "none");
}

#[test]
fn a_panic_outside_every_worker_blames_none() {
    assert_eq!(crash_after("main panics 10"), "no node: panicked");
}

#[test]
fn a_panic_outside_every_worker_counts_against_none() {
    let mut device = Device::new();
    device.boot("main panics 10");
    device.boot("log panics 10");
    assert_eq!(device.boot(""), "log: panicked");
}

#[test]
fn the_innermost_of_nested_polls_is_blamed() {
    assert_eq!(
        crash_after("log spins 10, motor spins 11, alarm panics 12"),
        "alarm: panicked"
    );
    assert_eq!(
        crash_after("log spins 10, motor spins 11, alarm spins 12"),
        "alarm: hung"
    );
}

#[test]
fn a_panic_is_not_blamed_on_a_busy_worker_of_the_other_core() {
    assert_eq!(
        crash_after("log works-then-panics 10, far spins 40"),
        "log: panicked"
    );
    assert_eq!(
        crash_after("far works-then-panics 10, log spins 40"),
        "far: panicked"
    );
}

#[test]
fn a_hang_is_not_blamed_on_a_worker_that_the_reset_happens_to_catch() {
    assert_eq!(crash_after("log spins 10, alarm spins 990"), "log: hung");
    assert_eq!(crash_after("far spins 10, log spins 990"), "far: hung");
}

#[test]
fn resets_in_a_row_are_counted_whatever_their_causes() {
    let mut device = Device::new();
    device.boot("log panics 10");
    assert_eq!(device.boot("log spins 10"), "log: panicked");
    assert_eq!(device.boot("log fails 10"), "log: hung (2 resets in a row)");
    assert_eq!(device.boot(""), "log: returned error 7 (3 resets in a row)");
    assert_eq!(
        device.status("log"),
        "running",
        "only an optional node is left out"
    );
}

#[test]
fn a_planned_reset_is_no_crash_and_ends_the_row() {
    let mut device = Device::new();
    device.boot("gps panics 10");
    device.boot("log reboots 10");
    assert_eq!(device.boot("gps panics 10"), "none");
    assert_eq!(device.boot(""), "gps: panicked");
}

#[test]
fn a_reset_stays_planned_when_the_run_turns_an_hour_old_before_it() {
    let mut device = Device::new();
    device.boot("gps panics 10");
    device.boot("log plans-a-reset 3599000, log spins 3600000");
    assert_eq!(device.boot(""), "none");
}

#[test]
fn the_rows_of_four_culprits_are_counted_at_once() {
    let mut device = Device::new();
    for name in ["log", "radio", "alarm", "motor", "log"] {
        device.boot(&format!("{name} panics 10"));
    }
    assert_eq!(device.boot(""), "log: panicked (2 resets in a row)");
}

#[test]
fn an_optional_node_boots_disabled_after_three_resets_and_says_why() {
    let mut device = after_three_gps_panics();
    assert_eq!(
        device.boot("gps panics 10"),
        "gps: panicked (3 resets in a row)"
    );
    assert_eq!(
        device.status("gps"),
        "stopped (disabled after causing 3 resets in a row)"
    );
    assert_eq!(device.status("map"), "stopped (waiting for gps)");
    assert_eq!(device.status("radio"), "running");

    assert_eq!(device.boot(""), "none");
    assert_eq!(
        device.status("gps"),
        "running",
        "a clean reset gives it another chance"
    );
}

#[test]
fn a_run_of_an_hour_ends_the_row_however_it_ends() {
    for (ending, cause) in [
        ("panics", "panicked"),
        ("spins", "hung"),
        ("fails", "returned error 7"),
    ] {
        let mut device = Device::new();
        device.boot("log panics 10");
        device.boot(&format!("log {ending} 3599000"));
        assert_eq!(
            device.boot(&format!("log {ending} 3600000")),
            format!("log: {cause} (2 resets in a row)")
        );
        assert_eq!(device.boot(""), format!("log: {cause}"));
    }
}

#[test]
fn a_long_run_without_a_disabled_node_does_not_free_it() {
    let mut device = after_three_gps_panics();
    device.boot("log panics 3600000");
    assert_eq!(device.boot(""), "log: panicked");
    assert_eq!(
        device.status("gps"),
        "stopped (disabled after causing 3 resets in a row)"
    );
}

#[test]
fn two_culprits_that_take_turns_are_both_left_out() {
    let mut device = Device::new();
    for _ in 0..3 {
        device.boot("gps panics 10");
        device.boot("radio spins 10");
    }
    assert_eq!(device.boot(""), "radio: hung (3 resets in a row)");
    for name in ["gps", "radio"] {
        assert_eq!(
            device.status(name),
            "stopped (disabled after causing 3 resets in a row)"
        );
    }
}

#[test]
fn the_crashes_of_many_other_nodes_do_not_free_a_disabled_one() {
    let mut device = after_three_gps_panics();
    for name in ["log", "radio", "alarm", "motor", "far", "main"] {
        device.boot(&format!("{name} panics 10"));
    }
    device.boot("");
    assert_eq!(
        device.status("gps"),
        "stopped (disabled after causing 3 resets in a row)"
    );
}

#[cfg(feature = "control")]
#[test]
fn activate_runs_a_disabled_culprit_again() {
    let mut device = after_three_gps_panics();
    device.boot("main activates-gps 1, gps panics 10");
    assert_eq!(
        (device.status("gps"), device.status("map")),
        ("running", "running")
    );
    assert_eq!(device.boot(""), "gps: panicked (4 resets in a row)");
}

#[chancery_sim::test]
async fn five_scratch_registers_serve_a_graph_with_one_executor(sim: Sim) {
    static REGISTERS: Mutex<[u32; 5]> = Mutex::new([u32::MAX; 5]);
    struct Scratch;
    impl CrashStore for Scratch {
        const WORDS: usize = 5;

        fn read(&self, index: usize) -> u32 {
            REGISTERS.lock().unwrap()[index]
        }

        fn write(&self, index: usize, value: u32) {
            REGISTERS.lock().unwrap()[index] = value;
        }
    }
    {
        supervisor_graph! {
            crash_record: Scratch;
            node APP = Terminate, task: app;
        }
        async fn app(_: Node) {
            Supervisor::new(&GRAPH).record_panic();
        }
        started(sim, &GRAPH).await;
    }
    // The same module and names, so this graph is the next boot of that one.
    supervisor_graph! {
        crash_record: Scratch;
        node APP = Terminate, task: serve;
    }
    let crash: Crash = Supervisor::new(&GRAPH).last_crash().unwrap();
    assert_eq!(
        (crash.node, crash.cause, crash.resets),
        (Some(&APP), CrashCause::Panic, 1)
    );
}

#[chancery_sim::test]
async fn a_hang_is_reported_once_even_if_the_next_boot_polls_no_worker(sim: Sim) {
    static RETAINED: [AtomicU32; 5] = [const { AtomicU32::new(0) }; 5];
    static IN_THE_POLL: Mutex<[u32; 5]> = Mutex::new([0; 5]);
    async fn app(_: Node) {
        *IN_THE_POLL.lock().unwrap() = RETAINED.each_ref().map(|word| word.load(Relaxed));
    }
    // Each of these graphs is another boot of the same one.
    macro_rules! boot {
        () => {{
            supervisor_graph! {
                crash_record: RETAINED;
                node APP = Terminate, task: app;
            }
            &GRAPH
        }};
    }
    started(sim, boot!()).await;
    for (word, value) in RETAINED.iter().zip(*IN_THE_POLL.lock().unwrap()) {
        word.store(value, Relaxed);
    }
    let crashes = [boot!(), boot!()].map(|graph| Supervisor::new(graph).last_crash());
    let causes = crashes.map(|crash| crash.map(|crash| crash.cause));
    assert_eq!(causes, [Some(CrashCause::Hang), None]);
}
