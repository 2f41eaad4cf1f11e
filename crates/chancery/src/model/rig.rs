//! A blueprint built into the tables that the macro would emit.

use core::cell::Cell;
use std::boxed::Box;
use std::vec::Vec;

use super::blueprint::Blueprint;
use super::world::Build;
use crate::plan::{
    Clauses, Extras, HolderBits, Leases, Plan, Recovery, Shared, Side, SlotPlan, Spec, Tether,
    Traits, Wiring,
};
use crate::slot::SlotState;
use crate::{Mode, TaskHandle, TaskNode};

std::thread_local! {
    /// [`SlotPlan::empty`] is a plain function, so it finds its slot here.
    static SLOT: Cell<Option<&'static SlotState>> = const { Cell::new(None) };
}

/// Scratch memory: each step loads a state into it, so only one thread may use it at a time.
pub(super) struct Rig {
    pub(super) graph: Blueprint,
    pub(super) plan: &'static Plan,
    pub(super) slot: &'static SlotPlan,
    pub(super) build: Build,
}

fn leak<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}

fn leak_all<T>(values: impl IntoIterator<Item = T>) -> &'static [T] {
    Vec::from_iter(values).leak()
}

impl Rig {
    pub(super) fn new(graph: Blueprint) -> Self {
        let build = Build::covering(graph.traits());
        let stem = leak(Plan {
            nodes: &[],
            handles: &[],
            shared: leak(Shared::new()),
            spawn_reconciler: |_| Ok(()),
            sweep: build.sweep,
            extras: None,
        });
        let slot = leak(SlotPlan {
            name: "slot",
            plan: stem,
            state: leak(SlotState::new()),
            consumers: leak_all(graph.having(Traits::GATED)),
            owners: leak_all(graph.having(Traits::OWNS_SLOTS)),
            provided: true,
            empty: || SLOT.get().expect("a rig is in use").set_filled(false),
            executor: None,
        });
        let handles = leak_all(graph.ids().map(|_| TaskHandle::new()));
        let nodes_of = |plan: &'static Plan| {
            leak_all(graph.ids().zip(handles).map(|(id, handle)| {
                let mode = match id {
                    _ if graph.is(id, Traits::PAUSE) => Mode::Pause,
                    _ if graph.is(id, Traits::ON_DEMAND) => Mode::OnDemand,
                    _ => Mode::Terminate,
                };
                let row = (id, spec(&graph, id, slot));
                leak(TaskNode::new("node", mode, row, handle, plan))
            }))
        };
        // Safe code cannot make a plan and its nodes point to each other. So the nodes point to a
        // copy that has the same handles, which is as far as any of them looks.
        let copy = leak(Plan {
            nodes: nodes_of(stem),
            ..*stem
        });
        let plan = leak(Plan {
            nodes: nodes_of(copy),
            extras: Some(leak(Extras {
                sides: leak_all(graph.ids().map(|_| Side::new())),
                recoveries: leak_all(graph.ids().map(|_| Recovery::new())),
                ..Extras::NONE
            })),
            ..*stem
        });
        Self {
            graph,
            plan,
            slot,
            build,
        }
    }

    pub(super) fn use_on_this_thread(&self) {
        SLOT.set(Some(self.slot.state));
    }
}

fn spec(graph: &Blueprint, id: u8, slot: &'static SlotPlan) -> Spec {
    let dependencies = &graph.shape[usize::from(id)];
    let slot_if = |traits: Traits| leak_all(graph.is(id, traits).then_some(slot));
    let first_member = graph.having(Traits::MEMBER).next().unwrap_or(0);
    let leases = || leak(Leases::<[HolderBits; 1]>::new()) as &Leases;
    let after = graph.after.into_iter();
    let wiring = Wiring {
        follows: leak_all((after.clone()).filter_map(|(own, other)| (own == id).then_some(other))),
        followers: leak_all(after.filter_map(|(other, own)| (own == id).then_some(other))),
        gates: slot_if(Traits::GATED),
        provides: slot_if(Traits::OWNS_SLOTS),
        tether: graph.is(id, Traits::TETHERED).then(|| leak(Tether::new())),
        leases: graph.can_be_leased(id).then(leases),
        ..Wiring::NONE
    };
    let gives_up = graph.is(id, Traits::RESTART) && !graph.is(id, Traits::RESTART_ALWAYS);
    Spec {
        edges: leak_all(dependencies.iter().copied().chain(graph.dependents(id))),
        // Small, so that deadlines coincide and overtake each other.
        clauses: leak(Clauses {
            slot_timeout: 1,
            start_timeout: 2,
            ack_timeout: 2,
            watchdog: 0,
            linger: graph.can_be_leased(id).into(),
            first_backoff: 1,
            longest_backoff: 2,
            max_restarts: if gives_up { 1 } else { u16::MAX },
            pool: (first_member, first_member + 1),
            wiring: Some(leak(wiring)),
        }),
        spawn: |_| Ok(()),
        traits: graph.roles[usize::from(id)].bits() as u16,
        dependency_count: dependencies.len() as u8,
        record: id,
    }
}
