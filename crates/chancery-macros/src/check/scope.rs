//! Numbers the nodes, pools and executors of a graph, and finds them by name.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use syn::ext::IdentExt;
use syn::{Attribute, Ident};

use crate::ast::{self, Gated, Item};
use crate::diagnostic::{Errors, suggestion};
use crate::model::{MAX_NODES, Target};

/// An index into [`Scope::units`].
pub(super) type UnitId = usize;

pub(super) struct Scope<'a> {
    pub graph: &'a ast::Graph,
    /// Nodes and pools in declaration order, absent ones included.
    pub units: Vec<Unit<'a>>,
    /// The executors that are present.
    pub executors: Vec<(&'a Ident, &'a [Attribute])>,
    units_by_name: HashMap<String, Vec<UnitId>>,
}

pub(super) struct Unit<'a> {
    pub id: UnitId,
    pub written: &'a ast::Unit,
    pub docs: &'a [Attribute],
    /// The node's index, or those of the pool's members.
    pub indices: Range<usize>,
    /// `None` if the unit is absent.
    pub target: Option<Target>,
}

impl Unit<'_> {
    /// The value of `TaskNode::name` for the member at `position`, or for the node.
    pub fn display_name(&self, position: usize) -> String {
        let name = display_name(&self.written.ident);
        if self.written.is_pool {
            format!("{name}{position}")
        } else {
            name
        }
    }
}

/// What a static is called at run time.
pub(crate) fn display_name(ident: &Ident) -> String {
    name_of(ident).to_lowercase().replace('_', "-")
}

/// What an identifier is compared by: `r#A` and `A` are one name.
pub(super) fn name_of(ident: &Ident) -> String {
    ident.unraw().to_string()
}

/// The present entries of a list, with each repeat reported and left out.
pub(super) fn distinct<'a>(list: &'a [Gated<Ident>], errors: &mut Errors) -> Vec<&'a Ident> {
    let mut seen: HashSet<String> = HashSet::new();
    let mut names: Vec<&Ident> = Vec::new();
    for Gated { value: name, .. } in ast::present(list) {
        if seen.insert(name_of(name)) {
            names.push(name);
        } else {
            errors.report(name.span(), format!("`{name}` is listed twice; keep one"));
        }
    }
    names
}

impl<'a> Scope<'a> {
    /// Fails on a graph that is too large, which also bounds the work of every later check.
    pub fn new(graph: &'a ast::Graph) -> syn::Result<Self> {
        let mut scope = Self {
            graph,
            units: Vec::new(),
            executors: Vec::new(),
            units_by_name: HashMap::new(),
        };
        for item in &graph.items {
            match &item.value {
                Item::Unit(unit) => scope.add_unit(unit, item)?,
                Item::Executor(ident) if item.gate.present => {
                    scope.executors.push((ident, &item.docs));
                }
                _ => {}
            }
        }
        Ok(scope)
    }

    fn add_unit(&mut self, written: &'a ast::Unit, item: &'a Gated<Item>) -> syn::Result<()> {
        let first = self.units.last().map_or(0, |unit| unit.indices.end);
        let indices = first..first + written.modes.len();
        if indices.end > MAX_NODES {
            let message = format!(
                "`{}` takes the graph past its limit of {MAX_NODES} nodes, counting pool members \
                 and nodes absent by `cfg`; move some into a graph in another module",
                written.ident
            );
            return Err(syn::Error::new(written.ident.span(), message));
        }
        let target = item.gate.present.then(|| {
            if written.is_pool {
                Target::Pool(self.present_units().filter(|u| u.written.is_pool).count())
            } else {
                Target::Node(first)
            }
        });
        let id = self.units.len();
        let namesakes = self.units_by_name.entry(name_of(&written.ident));
        namesakes.or_default().push(id);
        self.units.push(Unit {
            id,
            written,
            docs: &item.docs,
            indices,
            target,
        });
        Ok(())
    }

    pub fn present_units(&self) -> impl Iterator<Item = &Unit<'a>> {
        self.units.iter().filter(|unit| unit.target.is_some())
    }

    /// The present ones among `ids`, each once.
    pub fn targets(&self, ids: impl IntoIterator<Item = UnitId>) -> Vec<Target> {
        let mut seen: HashSet<UnitId> = HashSet::new();
        ids.into_iter()
            .filter(|id| seen.insert(*id))
            .filter_map(|id| self.units[id].target)
            .collect()
    }

    /// The present unit of this name or, failing that, all the absent ones.
    pub fn find_units(&self, name: &Ident) -> syn::Result<Vec<UnitId>> {
        let Some(namesakes) = self.units_by_name.get(&name_of(name)) else {
            let known = self.units.iter().map(|unit| name_of(&unit.written.ident));
            let help = match self.other_meaning(name) {
                Some(meaning) => meaning.to_owned(),
                None => suggestion(&name_of(name), known, "declare it in this graph"),
            };
            let message = format!("no node or pool is named `{name}`; {help}");
            return Err(syn::Error::new(name.span(), message));
        };
        let present = namesakes
            .iter()
            .find(|id| self.units[**id].target.is_some());
        Ok(present.map_or_else(|| namesakes.clone(), |id| vec![*id]))
    }

    /// Advice for a name that is declared, but not as a node or a pool.
    fn other_meaning(&self, name: &Ident) -> Option<&'static str> {
        let matches = |ident: &Ident| name_of(ident) == name_of(name);
        self.graph.items.iter().find_map(|item| match &item.value {
            Item::Executor(ident) if matches(ident) => {
                Some("that is an executor, which a node selects with `executor:`")
            }
            Item::Profile { ident, .. } if matches(ident) => {
                Some("that is a profile, so list its nodes instead")
            }
            Item::Unit(unit)
                if unit
                    .clauses
                    .resources
                    .iter()
                    .any(|r| matches(&r.value.ident)) =>
            {
                Some("that is a slot, so name the node that provides it")
            }
            _ => None,
        })
    }

    pub fn find_executor(&self, name: &Ident) -> syn::Result<usize> {
        let wanted = name_of(name);
        let known = || self.executors.iter().map(|(ident, _)| name_of(ident));
        if let Some(index) = known().position(|known| known == wanted) {
            return Ok(index);
        }
        let is_absent =
            self.graph.items.iter().any(
                |item| matches!(&item.value, Item::Executor(ident) if name_of(ident) == wanted),
            );
        let message = if is_absent {
            format!("executor `{name}` is absent by `cfg`; give its users the same `#[cfg]`")
        } else {
            let help = suggestion(&wanted, known(), &format!("add `executor {name};`"));
            format!("no executor is named `{name}`; {help}")
        };
        Err(syn::Error::new(name.span(), message))
    }
}
