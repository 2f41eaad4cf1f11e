//! The description of a graph that `cargo chancery` reads from the ELF file.
//!
//! It is JSON, written as an assembly template, so that rustc fills in what only it can evaluate.
//! A change in it needs a new `FORMAT` in the runtime's `inspect` module.

use std::fmt::{Display, Write};
use std::hash::{DefaultHasher, Hash, Hasher};

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;

use super::layout::{Gate, Layout, Row, Source, can_be_leased, number, recovers};
use super::member_slots::resource_slot;
use super::quantity;
use super::statics::pool_item;
use crate::check::display_name;
use crate::keyword::Keyword;
use crate::model::{Body, Duration, Mode, Number, Settings, SlotKind, Target};

/// Needs `__chancery` in scope.
pub(super) fn describe(layout: &Layout<'_>) -> TokenStream {
    let mut writer = Writer {
        layout,
        values: Vec::new(),
    };
    let json = writer.graph();
    let (krate, values) = (&layout.graph.krate, writer.values);
    let mut hasher = DefaultHasher::new();
    (&json, quote!(#(#values)*).to_string()).hash(&mut hasher);
    let anchor = format_ident!("__GRAPH_{:X}", hasher.finish());
    let escaped = json.replace('\\', r"\\").replace('"', r#"\""#);
    let template = format!(r#".ascii "\"graph\":{escaped}""#);
    let indices = (0..values.len()).map(number);
    quote!(#krate::__describe_graph! { #anchor, #template, [#(#indices)*], [#(#values),*] })
}

/// A member of a JSON object, left out if `None`.
type Member = (&'static str, Option<String>);

/// Its methods must be called in the order in which their results appear in the text.
struct Writer<'a> {
    layout: &'a Layout<'a>,
    /// An expression of type `u64` for each `{}` so far.
    values: Vec<TokenStream>,
}

impl Writer<'_> {
    fn graph(&mut self) -> String {
        let (layout, graph) = (self.layout, self.layout.graph);
        let profiles = graph.profiles.iter().map(|profile| {
            object([
                ("name", Some(string(&display_name(&profile.ident)))),
                ("nodes", list(layout.ids_of(&profile.entries))),
            ])
        });
        object([
            ("nodes", list(layout.rows.iter().map(|row| self.node(row)))),
            (
                "pools",
                list((0..graph.pools.len()).map(|at| self.pool(at))),
            ),
            ("slots", list(layout.gates.iter().map(|it| self.slot(it)))),
            ("profiles", list(profiles)),
            ("two_phase", flag(layout.is_two_phase())),
            ("crash_record", flag(graph.crash_record.is_some())),
        ])
    }

    fn node(&mut self, row: &Row<'_>) -> String {
        let (node, id) = (row.node, number(row.id));
        let mode = match node.mode {
            Mode::Terminate => "terminate",
            Mode::Pause => "pause",
            Mode::OnDemand => "ondemand",
        };
        let (body, function) = match &node.clauses.body {
            Body::Worker(call) => ("task", Some(source(&call.function))),
            Body::Spawn(call) => ("spawn", Some(source(&call.function))),
            Body::SpawnClosure(_) => ("spawn", None),
            Body::External => ("external", None),
        };
        let traits = self.value(quote!(__NODE_TRAITS[#id] as u64));
        object([
            ("name", Some(string(&node.display_name))),
            ("ident", Some(string(&node.ident.unraw().to_string()))),
            ("mode", Some(string(mode))),
            ("body", Some(string(body))),
            ("function", function),
            ("deps", list(&row.dependencies)),
            ("after", list(&row.follows)),
            ("traits", Some(traits)),
            ("record", row.record.map(|record| record.to_string())),
            ("recovers", flag(recovers(node))),
            ("leasable", flag(can_be_leased(node))),
            ("policy", Some(self.policy(&node.clauses.settings))),
        ])
    }

    fn policy(&mut self, settings: &Settings) -> String {
        let restart = settings.restart.map(|restart| string(restart.word()));
        let backoff = settings.backoff.iter();
        let backoff = backoff.flat_map(|backoff| [&backoff.first, &backoff.longest]);
        let backoff = list(backoff.map(|delay| self.millis(delay)));
        let limit = settings.max_restarts.as_ref().map(|limit| match limit {
            Number::Literal { value, .. } => value.to_string(),
            Number::Const(limit) => self.value(quote!((#limit) as u64)),
        });
        let mut millis = |duration: &Option<Duration>| duration.as_ref().map(|it| self.millis(it));
        object([
            ("restart", restart),
            ("backoff_ms", backoff),
            ("max_restarts", limit),
            ("watchdog_ms", millis(&settings.watchdog)),
            ("linger_ms", millis(&settings.linger)),
            ("start_timeout_ms", millis(&settings.start_timeout)),
            ("slot_timeout_ms", millis(&settings.slot_timeout)),
            ("ack_timeout_ms", millis(&settings.ack_timeout)),
            ("reports_ready", flag(settings.reports_ready)),
            ("kill", flag(settings.kill)),
            ("cancel", flag(settings.cancel)),
            ("optional", flag(settings.optional)),
            ("disabled", flag(settings.disabled)),
        ])
    }

    fn pool(&mut self, index: usize) -> String {
        let pool = &self.layout.graph.pools[index];
        let [min, max] = ["MIN", "MAX"].map(|bound| pool_item(pool, bound));
        object([
            ("name", Some(string(&display_name(&pool.ident)))),
            ("members", list(self.layout.ids_of(&[Target::Pool(index)]))),
            ("min", Some(self.value(quote!(#min as u64)))),
            ("max", Some(self.value(quote!(#max as u64)))),
            (
                "scaling",
                Some(
                    pool.policy
                        .as_ref()
                        .map_or(string("FixedSize"), |it| source(&it.value)),
                ),
            ),
        ])
    }

    fn slot(&mut self, gate: &Gate) -> String {
        let graph = self.layout.graph;
        let (ident, kind, slot, member, filled_at) = match gate.source {
            Source::Executor(executor) => {
                let filled_at = quote!(__chancery::inspect::executor_filled_at());
                let ident = &graph.executors[executor].ident;
                (ident, "executor", None, None, filled_at)
            }
            Source::Resource { slot, member } => {
                let slot = &graph.slots[slot];
                let kind = match slot.kind {
                    SlotKind::Lent => "lent",
                    SlotKind::Consume => "consume",
                    SlotKind::Shared => "shared",
                };
                let place = resource_slot(slot, member);
                let filled_at = quote!(__chancery::inspect::resource_filled_at(&#place));
                (&slot.ident, kind, Some(slot), member, filled_at)
            }
        };
        let provider = gate.owners.first().filter(|_| gate.provided);
        object([
            ("name", Some(string(&display_name(ident)))),
            ("ident", Some(string(&ident.unraw().to_string()))),
            ("kind", Some(string(kind))),
            ("type", slot.map(|slot| source(&slot.ty))),
            ("local", flag(slot.is_some_and(|slot| slot.local))),
            ("member", member.map(|member| member.to_string())),
            ("consumers", list(&gate.consumers)),
            ("provider", provider.map(usize::to_string)),
            ("filled_at", Some(self.value(filled_at))),
        ])
    }

    fn millis(&mut self, duration: &Duration) -> String {
        match duration {
            Duration::Literal { millis, .. } => millis.to_string(),
            Duration::Const(_) => {
                let ticks = quantity::ticks(duration);
                self.value(quote!(__chancery::inspect::millis(#ticks)))
            }
        }
    }

    fn value(&mut self, expression: TokenStream) -> String {
        self.values.push(expression);
        "{}".to_owned()
    }
}

fn object(members: impl IntoIterator<Item = Member>) -> String {
    let members: Vec<String> = members
        .into_iter()
        .filter_map(|(name, value)| Some(format!(r#""{name}":{}"#, value?)))
        .collect();
    ["{{", &members.join(","), "}}"].concat()
}

fn list(items: impl IntoIterator<Item: Display>) -> Option<String> {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    (!items.is_empty()).then(|| format!("[{}]", items.join(",")))
}

fn flag(set: bool) -> Option<String> {
    set.then(|| "true".to_owned())
}

/// Escapes whatever JSON, the template or the assembler could take for syntax.
fn string(text: &str) -> String {
    let mut quoted = String::from('"');
    for unit in text.encode_utf16() {
        match u8::try_from(unit) {
            Ok(byte @ b' '..=b'~') if !br#""\{}"#.contains(&byte) => quoted.push(byte.into()),
            _ => write!(quoted, r"\u{unit:04x}").expect("a string takes any text"),
        }
    }
    quoted + "\""
}

/// Code as it is usually written, without the spaces that printing tokens puts between them.
fn source(tokens: &impl ToTokens) -> String {
    let is_word = |character: char| character.is_alphanumeric() || character == '_';
    let mut text = String::new();
    for piece in tokens.to_token_stream().to_string().split_whitespace() {
        let ends_operand = text.ends_with(is_word) || text.ends_with(')');
        if text.ends_with([',', ';']) || ends_operand && piece.starts_with(is_word) {
            text.push(' ');
        }
        text.push_str(piece);
    }
    string(&text)
}
