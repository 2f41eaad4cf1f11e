//! The recording in the Trace Event Format, which ui.perfetto.dev opens. Each node is a thread.

use chancery::State;
use serde_json::{Value, json};

use super::chains::headline;
use super::recording::Recording;
use super::wave::{Direction, Wave};

/// The threads before the nodes': one for each direction's critical chains.
const CHAINS: [(Direction, &str); 2] = [
    (Direction::Up, "critical chain: start"),
    (Direction::Down, "critical chain: stop"),
];

pub fn render(recording: &Recording, waves: &[Wave]) -> String {
    let thread_of = |node: usize| 1 + CHAINS.len() + node;
    let slice = |thread: usize, name: &str, begin_us: u64, end_us: u64| json!({ "ph": "X", "pid": 1, "tid": thread, "name": name, "ts": begin_us, "dur": end_us - begin_us });
    let mut events: Vec<Value> = vec![
        json!({ "ph": "M", "pid": 1, "name": "process_name", "args": { "name": "Chancery" } }),
    ];
    let node_names = recording.nodes.iter().map(|node| node.name.as_str());
    for (thread, name) in (1..).zip(CHAINS.map(|(_, name)| name).into_iter().chain(node_names)) {
        events.push(json!({ "ph": "M", "pid": 1, "tid": thread, "name": "thread_name", "args": { "name": name } }));
    }
    for (thread, (direction, _)) in (1..).zip(CHAINS) {
        // Slices of one thread must nest, so a wave that overlaps the last begins where that ended.
        let mut free_from = 0;
        for wave in waves.iter().filter(|wave| wave.direction == direction) {
            let mut clipped = |name: &str, begin_us: u64, end_us: u64| {
                if end_us >= free_from {
                    events.push(slice(thread, name, begin_us.max(free_from), end_us));
                }
            };
            clipped(&headline(wave), wave.begin_us, wave.end_us);
            for step in wave.critical_chain(recording) {
                clipped(&recording.nodes[step.node].name, step.begin_us, step.end_us);
            }
            free_from = free_from.max(wave.end_us);
        }
    }
    for stretch in recording.stretches() {
        if stretch.state != State::Stopped {
            let (thread, state) = (thread_of(stretch.node), stretch.state.as_str());
            events.push(slice(thread, state, stretch.begin_us, stretch.end_us));
        }
    }
    for event in &recording.events {
        events.extend(event.fault.as_ref().map(|fault| {
            json!({ "ph": "i", "s": "t", "pid": 1, "tid": thread_of(event.node), "name": fault, "ts": event.at_us })
        }));
    }
    let lines: Vec<String> = events.iter().map(Value::to_string).collect();
    format!("{{\"traceEvents\":[\n{}\n]}}\n", lines.join(",\n"))
}
