//! The graph in the runtime's terms: present nodes only, numbered in dependency order.

use std::collections::BTreeSet;

use proc_macro2::{Literal, TokenStream};
use quote::quote;

use crate::model::{Body, Graph, Mode, Node, SlotKind, Target};

pub(super) struct Layout<'a> {
    pub graph: &'a Graph,
    /// By id.
    pub rows: Vec<Row<'a>>,
    /// The executors' slots, then the resources'.
    pub gates: Vec<Gate>,
    /// By index in the model.
    ids: Vec<Option<usize>>,
}

/// One node. Every number in it is an id, or an index into [`Layout::gates`].
pub(super) struct Row<'a> {
    pub id: usize,
    pub node: &'a Node,
    pub dependencies: Vec<usize>,
    pub dependents: Vec<usize>,
    pub follows: Vec<usize>,
    pub followers: Vec<usize>,
    /// Its place among the nodes that need a restart or a watchdog record.
    pub record: Option<usize>,
}

/// One slot at run time. A pool's lent or consumed resource is one of these a member.
pub(super) struct Gate {
    pub source: Source,
    pub consumers: Vec<usize>,
    /// Its provider, or the nodes that may claim it.
    pub owners: Vec<usize>,
    pub provided: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Source {
    Executor(usize),
    Resource { slot: usize, member: Option<usize> },
}

impl<'a> Layout<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        let present = graph
            .order
            .iter()
            .filter_map(|&index| graph.nodes[index].as_ref());
        // The runtime takes a pool to be a range of ids, and all members can go where the first can.
        let nodes: Vec<&Node> = present
            .flat_map(|node| match node.member {
                None => node.index..node.index + 1,
                Some(member) if member.position == 0 => graph.pools[member.pool].members.clone(),
                Some(_) => 0..0,
            })
            .filter_map(|index| graph.nodes[index].as_ref())
            .collect();
        let mut ids = vec![None; graph.nodes.len()];
        for (id, node) in nodes.iter().enumerate() {
            ids[node.index] = Some(id);
        }
        let mut layout = Self {
            graph,
            rows: Vec::new(),
            gates: Vec::new(),
            ids,
        };
        nodes.into_iter().for_each(|node| layout.add_row(node));
        layout.gates = layout
            .executor_gates()
            .chain(layout.resource_gates())
            .collect();
        layout
    }

    fn add_row(&mut self, node: &'a Node) {
        let id = self.rows.len();
        let dependencies = self.ids_of(&node.clauses.needs);
        let follows = self.ids_of(&node.clauses.after);
        dependencies
            .iter()
            .for_each(|&other| self.rows[other].dependents.push(id));
        follows
            .iter()
            .for_each(|&other| self.rows[other].followers.push(id));
        let keeps_record = recovers(node) || node.clauses.settings.watchdog.is_some();
        let record = keeps_record.then(|| self.record_count());
        let (dependents, followers) = (Vec::new(), Vec::new());
        self.rows.push(Row {
            id,
            node,
            dependencies,
            dependents,
            follows,
            followers,
            record,
        });
    }

    pub fn record_count(&self) -> usize {
        self.rows.iter().filter(|row| row.record.is_some()).count()
    }

    /// In order.
    pub fn ids_of(&self, targets: &[Target]) -> Vec<usize> {
        let indices = targets.iter().flat_map(|&target| match target {
            Target::Node(index) => index..index + 1,
            Target::Pool(pool) => self.graph.pools[pool].members.clone(),
        });
        let ids: BTreeSet<usize> = indices.filter_map(|index| self.ids[index]).collect();
        ids.into_iter().collect()
    }

    /// The nodes, and all that they need.
    pub fn with_dependencies(&self, ids: &[usize]) -> BTreeSet<usize> {
        let mut reached: BTreeSet<usize> = ids.iter().copied().collect();
        for row in self.rows.iter().rev() {
            if reached.contains(&row.id) {
                reached.extend(&row.dependencies);
            }
        }
        reached
    }

    fn executor_gates(&self) -> impl Iterator<Item = Gate> {
        (0..self.graph.executors.len()).map(|executor| {
            let users = self
                .rows
                .iter()
                .filter(|row| row.node.clauses.executor == Some(executor));
            Gate {
                source: Source::Executor(executor),
                consumers: users.map(|row| row.id).collect(),
                owners: Vec::new(),
                provided: false,
            }
        })
    }

    fn resource_gates(&self) -> impl Iterator<Item = Gate> {
        self.graph
            .slots
            .iter()
            .enumerate()
            .flat_map(|(index, slot)| {
                let consumers = self.ids_of(&slot.consumers);
                let owners = match slot.provider {
                    Some(provider) => self.ids_of(&[Target::Node(provider)]),
                    None if slot.kind == SlotKind::Shared => self.claimants(&consumers, slot.local),
                    None => Vec::new(),
                };
                let gate = |member: Option<usize>, consumers: Vec<usize>| Gate {
                    source: Source::Resource {
                        slot: index,
                        member,
                    },
                    consumers,
                    owners: owners.clone(),
                    provided: slot.provider.is_some(),
                };
                match slot.per_member {
                    None => vec![gate(None, consumers)],
                    Some(_) => (0..)
                        .zip(consumers)
                        .map(|(at, id)| gate(Some(at), vec![id]))
                        .collect(),
                }
            })
    }

    /// The workers whose run a shared slot's value belongs to, if they write it.
    fn claimants(&self, consumers: &[usize], local: bool) -> Vec<usize> {
        let executor = |id: usize| self.rows[id].node.clauses.executor;
        let can_claim = |&id: &usize| {
            let node = self.rows[id].node;
            !consumers.contains(&id)
                && node.member.is_none()
                && has_shell(node)
                && (!local
                    || consumers
                        .iter()
                        .all(|&consumer| executor(consumer) == executor(id)))
        };
        self.with_dependencies(consumers)
            .into_iter()
            .filter(can_claim)
            .collect()
    }

    /// The positions in [`Self::gates`] of those that satisfy `wanted`.
    pub fn gates_where(&self, wanted: impl Fn(&Gate) -> bool) -> Vec<usize> {
        (0..self.gates.len())
            .filter(|&index| wanted(&self.gates[index]))
            .collect()
    }

    /// Whether intent travels between nodes: by demand, or by `after:`.
    pub fn is_two_phase(&self) -> bool {
        !self.graph.profiles.is_empty() || self.has_leases() || self.has_followers()
    }

    pub fn has_leases(&self) -> bool {
        self.rows.iter().any(|row| can_be_leased(row.node))
    }

    pub fn has_followers(&self) -> bool {
        self.rows.iter().any(|row| !row.follows.is_empty())
    }
}

pub(super) fn has_shell(node: &Node) -> bool {
    matches!(node.clauses.body, Body::Worker(_))
}

pub(super) fn recovers(node: &Node) -> bool {
    node.member.is_some() || node.clauses.settings.restart.is_some()
}

pub(super) fn can_be_leased(node: &Node) -> bool {
    node.mode == Mode::OnDemand && node.member.is_none()
}

/// The node's static, or its element of its pool's.
pub(super) fn place(node: &Node) -> TokenStream {
    let ident = &node.ident;
    match node.member {
        None => quote!(#ident),
        Some(member) => {
            let position = number(member.position);
            quote!(#ident[#position])
        }
    }
}

/// Takes whichever integer type its place asks for.
pub(super) fn number(value: usize) -> Literal {
    Literal::usize_unsuffixed(value)
}

pub(super) fn numbers<'a>(values: impl IntoIterator<Item = &'a usize>) -> TokenStream {
    let values = values.into_iter().copied().map(number);
    quote!([#(#values),*])
}
