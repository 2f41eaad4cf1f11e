use std::collections::BTreeSet;
use std::net::TcpListener;

use chancery::{Reason, Supervisor};
use chancery_sim::Sim;
use embassy_time::Duration;
use rustix::process::Signal;
use serde_json::{Value, json};

use super::fixture::device::{FAST, GRAPH, MODEM, SOCKET, UART};
use super::fixture::on_self;
use super::server::{Trouble, top};
use crate::{assert_refused, assert_snapshot, printed};

fn once(arguments: &[&str]) -> String {
    let visit = top(
        &[
            &["--graph", "device", "--interval", "10ms", "--once"],
            arguments,
        ]
        .concat(),
        Trouble::None,
    );
    let text = printed(visit.output);
    assert!(visit.left_running);
    text
}

/// Asserts that the tool says of each node what the node says of itself. Returns the reasons.
fn agreed_reasons() -> Vec<String> {
    let sample: Value = serde_json::from_str(&once(&["--json"])).unwrap();
    let shown = sample["graphs"][0]["nodes"].as_array().unwrap();
    assert_eq!(shown.len(), GRAPH.iter().count());
    let reasons = shown.iter().filter_map(|shown| {
        let status = GRAPH
            .find(shown["name"].as_str().unwrap())
            .unwrap()
            .status();
        let reason = status.reason.map(|reason| match reason {
            Reason::Retrying { failures: 1, .. } => "failed 1 time, delay 4 s".to_owned(),
            Reason::Retrying { failures: 2, .. } => "failed 2 times, delay 8 s".to_owned(),
            other => other.to_string(),
        });
        let fault = status.last_fault.map(|cause| cause.to_string());
        assert_eq!(
            json!([
                shown["state"],
                shown["reason"],
                shown["restarts"],
                shown["last_fault"]
            ]),
            json!([status.state.as_str(), reason, status.restarts, fault]),
        );
        reason
    });
    reasons.collect()
}

#[chancery_sim::test]
async fn the_tool_and_the_firmware_agree_on_every_status(sim: Sim) {
    sim.spawn(async move { Supervisor::new(&GRAPH).start(sim.spawner()).await });
    sim.settle().await;
    let mut seen = BTreeSet::from_iter(agreed_reasons());

    UART.provide([0; 20]);
    FAST.set(sim.tier(1).spawner());
    sim.spawn(MODEM.acquire());
    sim.settle().await;
    seen.extend(agreed_reasons());

    SOCKET[1].provide(0);
    sim.advance(Duration::from_secs(5)).await;
    seen.extend(agreed_reasons());

    sim.advance(Duration::from_secs(6)).await;
    Supervisor::new(&GRAPH).teardown().await;
    seen.extend(agreed_reasons());
    assert_snapshot("reasons.txt", &(Vec::from_iter(seen).join("\n") + "\n"));
}

#[test]
fn the_table_says_why_nothing_runs_before_a_bring_up() {
    // The columns between depend on whether another crate of the build turns tracing on.
    let table = once(&[]);
    let why = table.find("WHY").unwrap();
    let cut =
        |line: &str| String::from_iter(line.chars().take(18).chain(line.chars().skip(why))) + "\n";
    assert_snapshot("top.txt", &String::from_iter(table.lines().map(cut)));
}

#[test]
fn a_signal_during_a_halt_leaves_the_target_running() {
    for signal in [Signal::INT, Signal::TERM] {
        let visit = top(&["--json"], Trouble::Signal(signal));
        printed(visit.output);
        assert!(visit.left_running);
    }
}

#[test]
fn an_error_during_a_halt_leaves_the_target_running() {
    for (trouble, cause) in [
        (Trouble::ReadError, "the target cannot read"),
        (Trouble::OtherFirmware, "does not run this ELF file"),
    ] {
        let visit = top(&["--once"], trouble);
        assert_refused(visit.output, cause);
        assert!(visit.left_running);
    }
}

#[test]
fn a_lost_connection_is_named() {
    assert_refused(
        top(&["--json"], Trouble::HangUp).output,
        "connection to the GDB server was lost",
    );
}

#[test]
fn a_port_that_nobody_listens_on_is_named() {
    // A connection's own end holds its port, so no other server can have taken it.
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let holder = std::net::TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    let address = holder.local_addr().unwrap().to_string();
    let output = on_self("top").args(["--gdb", &address]).output().unwrap();
    assert_refused(output, &format!("no GDB server is listening on {address}"));
}
