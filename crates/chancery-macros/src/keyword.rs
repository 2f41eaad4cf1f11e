//! The fixed vocabularies of the graph language, each spelled out once.

use std::fmt;

use proc_macro2::Span;
use syn::Ident;
use syn::ext::IdentExt;
use syn::parse::ParseStream;

use crate::diagnostic::suggestion;
use crate::model::{Mode, Restart};

/// A closed set of words.
pub(crate) trait Keyword: Copy + PartialEq + 'static {
    /// What one such word is called in a message.
    const NOUN: &'static str;
    const WORDS: &'static [(&'static str, Self)];

    fn from_word(word: &str) -> Option<Self> {
        let (_, keyword) = Self::WORDS.iter().find(|(known, _)| *known == word)?;
        Some(*keyword)
    }

    fn word(self) -> &'static str {
        let entry = Self::WORDS.iter().find(|(_, keyword)| *keyword == self);
        entry.map_or(Self::NOUN, |(word, _)| word)
    }

    /// All the words, as "`a`, `b` or `c`".
    fn choices() -> String {
        let words: Vec<String> = Self::WORDS.iter().map(|(w, _)| format!("`{w}`")).collect();
        match words.split_last() {
            Some((last, others)) if !others.is_empty() => {
                format!("{} or {last}", others.join(", "))
            }
            _ => words.concat(),
        }
    }

    fn unknown(word: &str, span: Span) -> syn::Error {
        let words = Self::WORDS.iter().map(|(known, _)| *known);
        let help = suggestion(word, words, &format!("use {}", Self::choices()));
        syn::Error::new(span, format!("unknown {} `{word}`; {help}", Self::NOUN))
    }

    fn parse(input: ParseStream) -> syn::Result<(Self, Span)> {
        if !input.peek(Ident::peek_any) {
            let message = format!("missing {}; use {}", Self::NOUN, Self::choices());
            return Err(syn::Error::new(input.span(), message));
        }
        let ident = Ident::parse_any(input)?;
        let word = ident.to_string();
        match Self::from_word(&word) {
            Some(keyword) => Ok((keyword, ident.span())),
            None => Err(Self::unknown(&word, ident.span())),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ItemKind {
    Node,
    Pool,
    Executor,
    Profile,
    Hook(Hook),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Hook {
    OnEvent,
    OnFatal,
    CrashRecord,
}

impl Keyword for ItemKind {
    const NOUN: &'static str = "item";
    const WORDS: &'static [(&'static str, Self)] = &[
        ("node", Self::Node),
        ("pool", Self::Pool),
        ("executor", Self::Executor),
        ("profile", Self::Profile),
        ("on_event", Self::Hook(Hook::OnEvent)),
        ("on_fatal", Self::Hook(Hook::OnFatal)),
        ("crash_record", Self::Hook(Hook::CrashRecord)),
    ];
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Clause {
    Deps,
    After,
    Executor,
    Task,
    Spawn,
    PoolSize,
    Resources,
    Provides,
    ReportsReady,
    StartTimeout,
    SlotTimeout,
    AckTimeout,
    Kill,
    Cancel,
    Restart,
    Backoff,
    MaxRestarts,
    Optional,
    Watchdog,
    Linger,
    Disabled,
    Policy,
    Min,
    Max,
}

impl Keyword for Clause {
    const NOUN: &'static str = "clause";
    const WORDS: &'static [(&'static str, Self)] = &[
        ("deps", Self::Deps),
        ("after", Self::After),
        ("executor", Self::Executor),
        ("task", Self::Task),
        ("spawn", Self::Spawn),
        ("pool_size", Self::PoolSize),
        ("resources", Self::Resources),
        ("provides", Self::Provides),
        ("reports_ready", Self::ReportsReady),
        ("start_timeout", Self::StartTimeout),
        ("slot_timeout", Self::SlotTimeout),
        ("ack_timeout", Self::AckTimeout),
        ("kill", Self::Kill),
        ("cancel", Self::Cancel),
        ("restart", Self::Restart),
        ("backoff", Self::Backoff),
        ("max_restarts", Self::MaxRestarts),
        ("optional", Self::Optional),
        ("watchdog", Self::Watchdog),
        ("linger", Self::Linger),
        ("disabled", Self::Disabled),
        ("policy", Self::Policy),
        ("min", Self::Min),
        ("max", Self::Max),
    ];
}

impl Clause {
    /// Whether the keyword stands alone, with no value.
    pub fn is_flag(self) -> bool {
        matches!(
            self,
            Self::ReportsReady | Self::Kill | Self::Cancel | Self::Optional | Self::Disabled
        )
    }
}

/// As a message quotes it: `` `kill` `` or `` `deps:` ``.
impl fmt::Display for Clause {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let colon = if self.is_flag() { "" } else { ":" };
        write!(formatter, "`{}{colon}`", self.word())
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Marker {
    Local,
    Shared,
    Consume,
}

impl Keyword for Marker {
    const NOUN: &'static str = "resource marker";
    const WORDS: &'static [(&'static str, Self)] = &[
        ("local", Self::Local),
        ("shared", Self::Shared),
        ("consume", Self::Consume),
    ];
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct TimeUnit {
    pub millis: u64,
}

impl Keyword for TimeUnit {
    const NOUN: &'static str = "unit";
    const WORDS: &'static [(&'static str, Self)] = &[
        ("ms", Self { millis: 1 }),
        ("s", Self { millis: 1_000 }),
        ("min", Self { millis: 60_000 }),
        ("h", Self { millis: 3_600_000 }),
    ];
}

impl Keyword for Mode {
    const NOUN: &'static str = "mode";
    const WORDS: &'static [(&'static str, Self)] = &[
        ("Terminate", Self::Terminate),
        ("Pause", Self::Pause),
        ("OnDemand", Self::OnDemand),
    ];
}

impl Keyword for Restart {
    const NOUN: &'static str = "restart policy";
    const WORDS: &'static [(&'static str, Self)] =
        &[("on_failure", Self::OnFailure), ("always", Self::Always)];
}
