//! A graph as `supervisor_graph!` describes it. Nodes are named by id, which is their position.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

const MAX_NODES: usize = 256;

/// One line of the section.
#[derive(Clone, Deserialize)]
pub struct Record {
    pub tick_hz: std::num::NonZeroU64,
    pub module: String,
    pub anchor: String,
    pub encoding: Vec<u16>,
    pub graph: Description,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Description {
    /// Each after all that it needs or follows.
    pub nodes: Vec<Node>,
    pub pools: Vec<Pool>,
    /// The executors' come first.
    pub slots: Vec<Slot>,
    pub profiles: Vec<Profile>,
    pub two_phase: bool,
    pub crash_record: bool,
}

#[derive(Clone, Deserialize)]
pub struct Node {
    pub name: String,
    /// Its static, or its pool's.
    pub ident: String,
    pub mode: String,
    pub body: Body,
    pub function: Option<String>,
    #[serde(default)]
    pub deps: Vec<u8>,
    #[serde(default)]
    pub after: Vec<u8>,
    pub traits: u32,
    /// Its place among the restart and watchdog records.
    pub record: Option<u8>,
    #[serde(default)]
    pub recovers: bool,
    #[serde(default)]
    pub leasable: bool,
    pub policy: Policy,
}

#[derive(Clone, Copy, Deserialize, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Body {
    Task,
    Spawn,
    External,
}

/// As declared, with no default filled in.
#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Policy {
    pub restart: Option<String>,
    pub backoff_ms: Option<[u32; 2]>,
    pub max_restarts: Option<u32>,
    pub watchdog_ms: Option<u32>,
    pub linger_ms: Option<u32>,
    pub start_timeout_ms: Option<u32>,
    pub slot_timeout_ms: Option<u32>,
    pub ack_timeout_ms: Option<u32>,
    pub reports_ready: bool,
    pub kill: bool,
    pub cancel: bool,
    pub optional: bool,
    pub disabled: bool,
}

#[derive(Clone, Deserialize)]
pub struct Pool {
    pub name: String,
    /// Consecutive, and never empty.
    pub members: Vec<u8>,
    pub min: u32,
    pub max: u32,
    pub scaling: String,
}

#[derive(Clone, Deserialize)]
pub struct Slot {
    pub name: String,
    pub ident: String,
    pub kind: SlotKind,
    #[serde(rename = "type")]
    pub value_type: Option<String>,
    #[serde(default)]
    pub local: bool,
    /// Its position in the static, for a pool's resource that is one slot a member.
    pub member: Option<u8>,
    #[serde(default)]
    pub consumers: Vec<u8>,
    pub provider: Option<u8>,
    /// The offset of the byte that says whether it is full.
    pub filled_at: u32,
}

#[derive(Clone, Copy, Deserialize, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum SlotKind {
    Executor,
    Lent,
    Consume,
    Shared,
}

#[derive(Clone, Deserialize)]
pub struct Profile {
    pub name: String,
    #[serde(default)]
    pub nodes: Vec<u8>,
}

/// What was declared as one item: a node, or a whole pool.
#[derive(Clone, Copy)]
pub struct Unit<'a> {
    /// Of the node, or of the first member.
    pub id: u8,
    pub node: &'a Node,
    pub pool: Option<&'a Pool>,
}

impl<'a> Unit<'a> {
    pub fn name(self) -> &'a str {
        self.pool.map_or(&self.node.name, |pool| &pool.name)
    }

    pub fn ids(self) -> Vec<u8> {
        self.pool.map_or(vec![self.id], |pool| pool.members.clone())
    }
}

impl Slot {
    /// As the firmware names it in a status.
    pub fn full_name(&self) -> String {
        let position = self.member.map(|member| member.to_string());
        self.name.clone() + &position.unwrap_or_default()
    }
}

impl Description {
    /// Makes sure of what lets the commands index without a check of their own.
    pub fn check(&self) -> Result<()> {
        ensure!(
            self.nodes.len() <= MAX_NODES,
            "it has over {MAX_NODES} nodes"
        );
        for (id, node) in self.ids().zip(&self.nodes) {
            let ordered = node.deps.iter().chain(&node.after).all(|&other| other < id);
            ensure!(ordered, "{} comes before a node that it needs", node.name);
        }
        let mut pooled = None;
        let mut pools: Vec<&Pool> = self.pools.iter().collect();
        pools.sort_by_key(|pool| pool.members.first());
        for pool in pools {
            let consecutive = pool
                .members
                .is_sorted_by(|a, b| b.checked_sub(*a) == Some(1));
            ensure!(
                consecutive && pool.members.first() > pooled,
                "pool {} is scattered",
                pool.name
            );
            pooled = pool.members.last();
        }
        let slots = self.slots.iter();
        let mut named = slots
            .flat_map(|slot| slot.consumers.iter().chain(&slot.provider))
            .chain(self.profiles.iter().flat_map(|profile| &profile.nodes))
            .chain(pooled);
        let known = named.all(|&id| usize::from(id) < self.nodes.len());
        ensure!(known, "it names a node that it does not have");
        Ok(())
    }

    pub fn ids(&self) -> impl Iterator<Item = u8> + use<> {
        (0..=u8::MAX).take(self.nodes.len())
    }

    pub fn node(&self, id: u8) -> &Node {
        &self.nodes[usize::from(id)]
    }

    pub fn unit_of(&self, id: u8) -> Unit<'_> {
        let pool = self.pools.iter().find(|pool| pool.members.contains(&id));
        let id = pool.map_or(id, |pool| pool.members[0]);
        let node = self.node(id);
        Unit { id, node, pool }
    }

    /// The units that have these nodes, which are in order.
    pub fn units_of(&self, ids: impl IntoIterator<Item = u8>) -> Vec<Unit<'_>> {
        let mut units: Vec<Unit<'_>> = ids.into_iter().map(|id| self.unit_of(id)).collect();
        units.dedup_by_key(|unit| unit.id);
        units
    }

    pub fn units(&self) -> Vec<Unit<'_>> {
        self.units_of(self.ids())
    }

    /// The slots that must be full before the node begins.
    pub fn gates(&self, id: u8) -> impl Iterator<Item = (usize, &Slot)> {
        let slots = self.slots.iter().enumerate();
        slots.filter(move |(_, slot)| slot.consumers.contains(&id))
    }

    pub fn provided_by(&self, id: u8) -> impl Iterator<Item = (usize, &Slot)> {
        let slots = self.slots.iter().enumerate();
        slots.filter(move |(_, slot)| slot.provider == Some(id))
    }

    pub fn executor(&self, id: u8) -> Option<&str> {
        let (_, first) = self.gates(id).next()?;
        (first.kind == SlotKind::Executor).then_some(&first.name)
    }

    pub fn resources(&self, id: u8) -> impl Iterator<Item = &Slot> {
        let gates = self.gates(id).map(|(_, slot)| slot);
        gates.filter(|slot| slot.kind != SlotKind::Executor)
    }

    pub fn executors(&self) -> impl Iterator<Item = &str> {
        let slots = self.slots.iter().filter(|it| it.kind == SlotKind::Executor);
        slots.map(|slot| slot.name.as_str())
    }
}
