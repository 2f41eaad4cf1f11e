// The graph of firmware/gateway/app/src/graph.rs, in the clauses that embassy-supervisor 0.12.0 has.

use crate::workers::gateway::{beacon, filter, listener, net, sampler, trial};
use crate::workers::consumer;
pub use crate::workers::gateway::application::*;

embassy_supervisor::supervisor_graph! {
    executor TIER;
    executor CORE_1;

    node NET = Terminate, deps: [], task: net, resources: [NETWORK: local u32],
        provides: [STACK];
    node LISTENER = Terminate, deps: [NET], task: listener,
        resources: [LINE_STORAGE: local u32, STACK: local shared u32],
        provides: [LINES];
    pool HTTP = [Terminate, OnDemand, OnDemand, OnDemand], deps: [LISTENER], task: consumer::<2>,
        resources: [LINES: local shared u32],
        policy: embassy_supervisor::DeferredShrink::new(COOLDOWN), min: 1, max: 4;
    node SAMPLER = Terminate, deps: [], executor: TIER, task: sampler, resources: [SENSOR: u32],
        beat_timeout: 3000;
    node FILTER = Terminate, deps: [SAMPLER], executor: CORE_1, task: filter,
        beat_timeout: 3000;
    node BEACON = Pause, deps: [], task: beacon, resources: [LED: local u32];
    node OTA = Terminate, deps: [], task: consumer::<6>, resources: [FLASH: local shared u32], disabled;
    node TRIAL = Terminate, deps: [], task: trial, resources: [FLASH: local shared u32];
}
