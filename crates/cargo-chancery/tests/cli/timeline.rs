use std::process::Output;

use serde_json::{Value, json};

use crate::{assert_refused, assert_snapshot, printed, svg_texts, tool};

/// A boot with a retry, a sleep, and a wake-up that is cut short.
const RECORDING: &str = include_str!("events.json");

fn timeline(bytes: impl AsRef<[u8]>, format: &str) -> Output {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    let mut command = tool();
    command.args(["timeline", "-", "--format", format]);
    command.stdin(file.reopen().unwrap()).output().unwrap()
}

#[test]
fn every_format_shows_the_critical_chains() {
    assert_snapshot("timeline.txt", &printed(timeline(RECORDING, "chain")));
    assert_snapshot(
        "timeline.perfetto.json",
        &printed(timeline(RECORDING, "perfetto")),
    );
    assert_snapshot("timeline.svg", &printed(timeline(RECORDING, "svg")));
}

#[test]
fn a_recording_that_powershell_saved_is_read() {
    let text = format!("\u{feff}{}", RECORDING.replace('\n', "\r\n"));
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.into_bytes(), utf16] {
        assert_snapshot("timeline.txt", &printed(timeline(bytes, "chain")));
    }
}

#[test]
fn a_name_stays_text() {
    let name = "</text>&\"\u{1b}[2J";
    let recording = RECORDING.replace(r#""modem""#, &json!(name).to_string());
    let shown = r#"</text>&"\u{1b}[2J"#;
    assert!(printed(timeline(&recording, "chain")).contains(shown));
    assert!(svg_texts(&printed(timeline(&recording, "svg"))).contains(&shown.to_owned()));
    let trace: Value = serde_json::from_str(&printed(timeline(&recording, "perfetto"))).unwrap();
    assert!(
        trace["traceEvents"]
            .as_array()
            .unwrap()
            .iter()
            .any(|it| it["args"]["name"] == name)
    );
}

#[test]
fn a_bad_recording_is_refused_with_its_cause() {
    for (old, new, cause) in [
        (r#""format": 1"#, r#""format": 2"#, "in format 2"),
        (
            r#""node": "ui""#,
            r#""node": "gui""#,
            r#""gui" is not among the nodes"#,
        ),
        (
            r#"["power"]"#,
            r#"["mains"]"#,
            r#""mains" is not among the nodes"#,
        ),
        (
            r#""name": "ui""#,
            r#""name": "mqtt""#,
            "two nodes are named",
        ),
        ("backing off", "resting", r#""resting" is not a state"#),
        (
            r#""at_us": 5000,"#,
            r#""at_us": 9000000,"#,
            "older than the one before",
        ),
        ("at_us", "at_ms", "missing field `at_us`"),
        ("}", "", "not a recording of events"),
    ] {
        assert_refused(timeline(RECORDING.replace(old, new), "chain"), cause);
    }
    assert_refused(
        timeline(r#"{"format":1,"nodes":[],"events":[]}"#, "svg"),
        "no events",
    );
}

/// The headlines and the chains' nodes, for events of `a`, of `b`, which needs it, and of `c`.
fn outline(events: &[(u64, &str, &str)]) -> Vec<String> {
    let events = (events.iter())
        .map(|(at_ms, node, state)| json!({ "at_us": at_ms * 1000, "node": node, "state": state }));
    let nodes =
        json!([{"name": "a", "deps": []}, {"name": "b", "deps": ["a"]}, {"name": "c", "deps": []}]);
    let recording = json!({ "format": 1, "nodes": nodes, "events": Value::from_iter(events) });
    let text = printed(timeline(recording.to_string(), "chain"));
    let wave = |wave: &str| {
        let chain = wave
            .lines()
            .skip(2)
            .filter_map(|it| it.split_whitespace().next());
        Vec::from_iter(wave.lines().take(1).chain(chain)).join(" | ")
    };
    text.split("\n\n").map(wave).collect()
}

#[test]
fn a_node_that_retries_for_ever_does_not_hide_the_boot() {
    let events = [
        (0, "a", "starting"),
        (0, "c", "starting"),
        (1, "c", "backing off"),
        (10, "a", "running"),
        (10, "b", "starting"),
        (30, "b", "running"),
        (9000, "c", "starting"),
        (9001, "c", "backing off"),
    ];
    assert_eq!(
        outline(&events),
        ["start of 3 nodes at 0 µs: 30 ms | a | b"]
    );
}

#[test]
fn a_long_retry_takes_in_its_dependents_and_nothing_else() {
    let events = [
        (0, "a", "starting"),
        (1, "a", "backing off"),
        (5000, "c", "starting"),
        (5002, "c", "running"),
        (8000, "a", "starting"),
        (8000, "a", "running"),
        (8000, "b", "starting"),
        (9000, "b", "running"),
    ];
    let expected = [
        "start of 2 nodes at 0 µs: 9 s | a | b",
        "start of 1 node at 5 s: 2 ms | c",
    ];
    assert_eq!(outline(&events), expected);
}

#[test]
fn time_that_no_dependency_explains_is_shown_as_a_gap() {
    let events = [
        (0, "a", "starting"),
        (10, "a", "running"),
        (60, "b", "starting"),
        (70, "b", "running"),
    ];
    assert_eq!(
        outline(&events),
        ["start of 2 nodes at 0 µs: 70 ms | a | (gap) | b"]
    );
}

#[test]
fn an_order_only_edge_is_followed_like_a_dependency() {
    let recording = RECORDING.replace(
        r#""deps": ["modem", "storage"]"#,
        r#""deps": ["storage"], "after": ["modem"]"#,
    );
    assert_ne!(recording, RECORDING);
    assert_snapshot("timeline.txt", &printed(timeline(recording, "chain")));
}
