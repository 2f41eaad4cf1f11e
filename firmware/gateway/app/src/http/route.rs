//! Finds what a method and a path ask for.

use chancery::{Profile, TaskNode};
use edge_http::Method;

use super::refusal::Refusal;
use crate::graph::{FULL, GRAPH, HTTP, QUIET};
use crate::operator::Command;
use crate::provoke::{Mishap, Victim};

pub static PROFILES: [(&str, &Profile); 2] = [("full", &FULL), ("quiet", &QUIET)];

pub enum Route<'p> {
    Page,
    Status,
    Events,
    Change(Change<'p>),
}

/// Whatever needs the token.
pub enum Change<'p> {
    Node { name: &'p str, action: &'p str },
    Profile { name: &'p str },
    Sleep,
    Firmware,
}

/// Something to do to a node.
pub enum Action {
    Command(Command),
    Provoke(&'static Victim, Mishap),
}

pub fn find(method: Method, target: &str) -> Result<Route<'_>, Refusal> {
    let path = target.split_once('?').map_or(target, |(path, _query)| path);
    let mut parts = path.split('/');
    let parts: [Option<&str>; 6] = core::array::from_fn(|_| parts.next());
    let post = |change| (Method::Post, Route::Change(change));
    let (allowed, route) = match parts {
        [Some(""), Some(""), None, ..] => (Method::Get, Route::Page),
        [Some(""), Some("api"), Some(resource), name, action, None] => {
            match (resource, name, action) {
                ("status", None, _) => (Method::Get, Route::Status),
                ("events", None, _) => (Method::Get, Route::Events),
                ("nodes", Some(name), Some(action)) => post(Change::Node { name, action }),
                ("profiles", Some(name), Some("enter")) => post(Change::Profile { name }),
                ("sleep", None, _) => post(Change::Sleep),
                ("firmware", None, _) => (Method::Put, Route::Change(Change::Firmware)),
                _ => return Err(Refusal::UnknownPath),
            }
        }
        _ => return Err(Refusal::UnknownPath),
    };
    if method == allowed {
        Ok(route)
    } else {
        Err(Refusal::WrongMethod { allowed })
    }
}

pub fn profile(name: &str) -> Result<&'static Profile, Refusal> {
    let found = PROFILES.iter().find(|(known, _)| *known == name);
    Ok(found.ok_or(Refusal::UnknownProfile)?.1)
}

/// The names that [`action`] knows.
pub fn action_names() -> impl Iterator<Item = &'static str> {
    ["start", "stop", "restart"]
        .into_iter()
        .chain(Mishap::ALL.map(Mishap::as_str))
}

/// Refuses what would not work on the node as it is now, and what would cut the client off.
pub fn action(node: &'static TaskNode, name: &str) -> Result<Action, Refusal> {
    let action = match name {
        "start" => return Ok(Action::Command(Command::Start(node))),
        "stop" if serves_clients(node) => return Err(Refusal::Essential),
        "stop" => return Ok(Action::Command(Command::Stop(node))),
        "restart" => Action::Command(Command::Restart(node)),
        _ => {
            let mishap = Mishap::ALL
                .into_iter()
                .find(|mishap| mishap.as_str() == name);
            let mishap = mishap.ok_or(Refusal::UnknownAction)?;
            let victim = Victim::of(node).filter(|victim| victim.mishaps.contains(&mishap));
            Action::Provoke(victim.ok_or(Refusal::Immune)?, mishap)
        }
    };
    node.is_running()
        .then_some(action)
        .ok_or(Refusal::NotRunning)
}

/// Read from the graph, so that it stays true when the pool gains a dependency.
fn serves_clients(node: &TaskNode) -> bool {
    HTTP.iter().any(|member| needs(member, node))
}

fn needs(dependent: &TaskNode, node: &TaskNode) -> bool {
    dependent == node || dependencies(dependent).any(|dependency| needs(dependency, node))
}

pub fn dependencies(node: &TaskNode) -> impl Iterator<Item = &'static TaskNode> {
    let index = GRAPH.nodes.iter().position(|entry| *entry == Some(node));
    let indexes = GRAPH.deps[index.expect("the program has one graph")];
    indexes
        .iter()
        .filter_map(|index| GRAPH.nodes[usize::from(*index)])
}
