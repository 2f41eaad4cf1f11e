//! The graph as a tree, in which each node appears once, under the deepest of its dependencies.

use std::collections::BTreeMap;

use super::facts::{self, Edge};
use crate::firmware::Graph;
use crate::firmware::description::{Description, Unit};
use crate::text::{ACCENT, FAINT, STRONG, count, styled};

const LINE_WIDTH: usize = 100;
/// A branch that would go deeper begins again at the left edge.
const MAX_DEPTH: usize = 12;

pub fn render(graphs: &[Graph]) -> String {
    let trees: Vec<String> = graphs.iter().map(one).collect();
    trees.join("\n")
}

struct Tree<'a> {
    graph: &'a Description,
    /// By the parent's id.
    children: BTreeMap<Option<u8>, Vec<Unit<'a>>>,
    text: String,
}

fn one(named: &Graph) -> String {
    let graph = &named.description;
    let mut children: BTreeMap<Option<u8>, Vec<Unit<'_>>> = BTreeMap::new();
    let mut depths: BTreeMap<u8, usize> = BTreeMap::new();
    for unit in graph.units() {
        let needed = unit.node.deps.iter().map(|&id| graph.unit_of(id).id);
        let deepest = needed.filter_map(|id| Some((*depths.get(&id)?, id))).max();
        let parent = deepest.filter(|&(depth, _)| depth < MAX_DEPTH);
        depths.insert(unit.id, parent.map_or(1, |(depth, _)| depth + 1));
        children
            .entry(parent.map(|(_, id)| id))
            .or_default()
            .push(unit);
    }
    let size = count(graph.nodes.len(), "node");
    let text = format!("{}: {size}\n", styled(&named.name, STRONG));
    let mut tree = Tree {
        graph,
        children,
        text,
    };
    tree.branches(None, "");
    let executors = facts::list("executors:", graph.executors().map(str::to_owned));
    for footnote in executors.into_iter().chain(facts::profiles(graph)) {
        tree.text += &(styled(&footnote, FAINT) + "\n");
    }
    tree.text
}

impl Tree<'_> {
    fn branches(&mut self, parent: Option<u8>, indent: &str) {
        let units = self.children.remove(&parent).unwrap_or_default();
        for (position, &unit) in units.iter().enumerate() {
            let (branch, trunk) = match position + 1 == units.len() {
                true => ("└─ ", "   "),
                false => ("├─ ", "│  "),
            };
            let kind = facts::kind(unit);
            let mut phrases = self.other_edges(unit, parent);
            phrases.extend(facts::phrases(self.graph, unit));
            let head = format!("{indent}{branch}{}  {kind}", unit.name());
            let fits = head.chars().count() + 3 + phrases.join(" · ").chars().count() <= LINE_WIDTH;
            let (name, kind) = (styled(unit.name(), STRONG), styled(&kind, ACCENT));
            self.text += &format!("{indent}{branch}{name}  {kind}");
            if fits {
                self.text.extend(
                    phrases
                        .drain(..)
                        .map(|it| styled(&format!(" · {it}"), FAINT)),
                );
            }
            self.text.push('\n');

            let indent = format!("{indent}{trunk}");
            let has_children = self.children.contains_key(&Some(unit.id));
            let stem = if has_children { "│ " } else { "  " };
            for line in facts::wrap(phrases, LINE_WIDTH - 2 - indent.chars().count()) {
                self.text += &format!("{indent}{stem}{}\n", styled(&line, FAINT));
            }
            self.branches(Some(unit.id), &indent);
        }
    }

    /// Those that the tree's own lines do not show.
    fn other_edges(&self, unit: Unit<'_>, parent: Option<u8>) -> Vec<String> {
        let edges: Vec<Edge> = facts::edges_to(self.graph, unit);
        let names = |order_only: bool| {
            (edges.iter())
                .filter(move |edge| edge.order_only == order_only && Some(edge.from) != parent)
                .map(|edge| self.graph.unit_of(edge.from).name().to_owned())
        };
        let needs = if parent.is_some() {
            "also needs"
        } else {
            "needs"
        };
        let phrases = [
            facts::list(needs, names(false)),
            facts::list("after", names(true)),
        ];
        phrases.into_iter().flatten().collect()
    }
}
