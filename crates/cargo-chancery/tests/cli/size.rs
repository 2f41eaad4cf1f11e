use std::process::Output;

use serde_json::Value;

use super::fixture::device::{BUFFER_BYTES, FAST, SOCKET, STACK, UART};
use super::fixture::on_self;
use crate::{assert_refused, assert_snapshot, printed};

fn size(arguments: &[&str]) -> Output {
    on_self("size").args(arguments).output().unwrap()
}

fn report() -> Value {
    serde_json::from_str(&printed(size(&["--json"]))).unwrap()
}

fn bytes(report: &Value, name: &str, part: &str) -> usize {
    let mut entries = report["entries"].as_array().unwrap().iter();
    let entry =
        entries.find(|it| it["name"] == name && it["graph"].as_str().unwrap().ends_with("device"));
    entry.unwrap()[part].as_u64().unwrap() as usize
}

#[test]
fn each_node_is_charged_for_its_task_and_its_slots() {
    let report = report();
    let bytes = |name: &str, part: &str| bytes(&report, name, part);
    assert_eq!(bytes("net", "task") / 1000, BUFFER_BYTES / 1000);
    assert_eq!(bytes("log", "task") / 1000, BUFFER_BYTES / 2000);
    assert_eq!(
        bytes("net", "slots"),
        size_of_val(&UART) + size_of_val(&STACK)
    );
    assert_eq!(bytes("http", "slots"), size_of_val(&SOCKET));
    assert_eq!(bytes("supervisor", "slots"), size_of_val(&FAST));
    let plain = size_of::<chancery::TaskHandle>() + size_of::<chancery::__private::Side>();
    assert_eq!(bytes("flaky", "state"), plain);
    assert_eq!(
        bytes("log", "state"),
        plain + size_of::<chancery::__private::Tether>()
    );
}

/// The figures depend on the compiler and on the features, so the rows are put in order of name.
#[test]
fn the_table_has_a_row_for_each_owner_largest_first() {
    let table = printed(size(&["--graph", "device"]));
    let rows: Vec<&str> = table
        .lines()
        .skip(1)
        .take_while(|it| !it.is_empty())
        .collect();
    let total = |row: &&str| row.rsplit(' ').next().unwrap().parse::<u64>().unwrap();
    assert!(rows.iter().rev().map(total).is_sorted(), "{table}");

    let masked = |word| {
        if str::parse::<u64>(word).is_ok() {
            "N"
        } else {
            word
        }
    };
    let mut lines: Vec<String> = (table.lines())
        .map(|line| Vec::from_iter(line.split_whitespace().map(masked)).join(" ") + "\n")
        .collect();
    lines[1..=rows.len()].sort();
    assert_snapshot("size.txt", &lines.concat());
}

#[test]
fn a_budget_holds_to_the_byte() {
    let report = report();
    let http: usize = ["task", "slots", "state"]
        .map(|it| bytes(&report, "http", it))
        .iter()
        .sum();
    for (option, used) in [
        ("--budget=", report["total"].as_u64().unwrap()),
        ("--own-budget=", report["chancery"].as_u64().unwrap()),
        ("--budget=HTTP=", http as u64),
    ] {
        printed(size(&[&format!("{option}{used}")]));
        assert_refused(
            size(&[&format!("{option}{}", used - 1)]),
            "1 over its budget",
        );
    }
    assert_refused(
        size(&["--budget", "device::net=2K"]),
        "over its budget of 2048",
    );
}

#[test]
fn a_budget_that_cannot_be_checked_fails() {
    assert_refused(size(&["--budget", "nett=1M"]), "no node or pool nett");
    assert_refused(size(&["--budget", "net=1M"]), "several graphs have a net");
    assert_refused(size(&["--budget", "shell=1M"]), "does not say which task");
}
