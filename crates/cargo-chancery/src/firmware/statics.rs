//! The firmware's statics, and the names that `supervisor_graph!` gives its own.

use std::collections::BTreeMap;
use std::ops::{Bound, Range};

use object::{Object, ObjectSection, ObjectSymbol, SectionKind, SymbolKind};

/// Where the macro nests all that it does not have to export.
pub const PARTS: &str = "__CHANCERY_PARTS";
/// Begins the name of everything private that the macro emits.
pub const PRIVATE: &str = "__CHANCERY_";
pub const HANDLES: &str = "__CHANCERY_HANDLES";
pub const SIDES: &str = "__CHANCERY_PARTS::__EXTRAS::__SIDES";
pub const RECOVERIES: &str = "__CHANCERY_PARTS::__EXTRAS::__RECOVERIES";
pub const HEARTBEATS: &str = "__CHANCERY_PARTS::__EXTRAS::__HEARTBEATS";
pub const RECONCILER: &str = "__CHANCERY_PARTS::__reconciler::POOL";
pub const CRASH: &str = "__CHANCERY_PARTS::__CRASH::__STATE";
/// What embassy calls the storage inside each task's function.
pub const TASK_STORAGE: &str = "::POOL";

pub fn shell(ident: &str) -> String {
    format!("{PARTS}::__shell_{ident}{TASK_STORAGE}")
}

pub fn pool_state(index: usize) -> String {
    format!("{PARTS}::__POOL_STATE_{index}")
}

/// The node whose own record this is, and the kind: `LEASES`, `TETHER` or `CLAIM`.
pub fn node_record(path: &str) -> Option<(u8, &str)> {
    let (kind, id) = path.rsplit_once("::__")?.1.split_once('_')?;
    let is_record = matches!(kind, "LEASES" | "TETHER" | "CLAIM");
    is_record.then_some((id.parse().ok()?, kind))
}

/// The statics in RAM, by path.
pub struct Statics {
    /// The optimiser may split a static, and several may share a path.
    pieces: BTreeMap<String, Vec<Range<u64>>>,
    /// The scope of each graph, and the name that ties it to its description.
    pub anchors: Vec<(String, String)>,
}

pub fn is_ram<'data>(section: &impl ObjectSection<'data>) -> bool {
    // A host's loader writes to constants that hold addresses, but firmware keeps them in flash.
    matches!(
        section.kind(),
        SectionKind::Data | SectionKind::UninitializedData
    ) && !section
        .name()
        .is_ok_and(|name| name.starts_with(".data.rel.ro"))
}

impl Statics {
    pub(super) fn of(file: &super::Elf<'_>) -> Self {
        let ram: Vec<_> = file
            .sections()
            .filter(is_ram)
            .map(|it| it.index())
            .collect();
        let mut pieces: BTreeMap<String, Vec<Range<u64>>> = BTreeMap::new();
        let mut anchors = Vec::new();
        for symbol in file.symbols().filter(|it| it.kind() == SymbolKind::Data) {
            let Ok(name) = symbol.name() else { continue };
            let in_ram = symbol.section_index().is_some_and(|it| ram.contains(&it));
            if !in_ram && symbol.size() != 0 {
                continue;
            }
            let demangled = format!("{:#}", rustc_demangle::demangle(name));
            let path = without_piece_number(&demangled);
            if let Some((scope, inner)) = path.rsplit_once(&format!("::{PARTS}::"))
                && let Some((_, anchor)) = inner.rsplit_once("::__metadata::")
            {
                anchors.push((scope.to_owned(), anchor.to_owned()));
            } else if in_ram {
                let range = symbol.address()..symbol.address().saturating_add(symbol.size());
                pieces.entry(path.to_owned()).or_default().push(range);
            }
        }
        anchors.sort();
        Self { pieces, anchors }
    }

    /// Every static whose path begins with `prefix`, with its size.
    pub fn under(&self, prefix: &str) -> impl Iterator<Item = (&str, u64)> {
        let size = |pieces: &[Range<u64>]| pieces.iter().map(|it| it.end - it.start).sum();
        self.pieces
            .range::<str, _>((Bound::Included(prefix), Bound::Unbounded))
            .take_while(move |(path, _)| path.starts_with(prefix))
            .map(move |(path, pieces)| (path.as_str(), size(pieces)))
    }

    /// `None` unless exactly one symbol has this path.
    pub fn locate(&self, path: &str) -> Option<Range<u64>> {
        match self.pieces.get(path)?.as_slice() {
            [whole] => Some(whole.clone()),
            _ => None,
        }
    }
}

fn without_piece_number(path: &str) -> &str {
    match path.rsplit_once('.') {
        Some((whole, number)) if number.parse::<u32>().is_ok() => without_piece_number(whole),
        _ => path,
    }
}
