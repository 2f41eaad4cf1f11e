//! The comma-separated clauses of a node or a pool.

use syn::parse::ParseStream;
use syn::{Ident, Token};

use super::gated::{gated, list, names};
use super::quantity::{backoff, duration, number};
use super::{body, policy, resource};
use crate::ast::Clauses;
use crate::keyword::{Clause, ItemKind, Keyword};
use crate::model::Restart;

/// Parses up to, but not including, the item's `;`.
pub(super) fn clauses(input: ParseStream) -> syn::Result<Clauses> {
    let mut clauses = Clauses::default();
    loop {
        let separated = input.parse::<Option<Token![,]>>()?.is_some();
        if input.peek(Token![;]) {
            return Ok(clauses);
        }
        if starts_item(input) {
            return Err(input.error("the item before this one is not finished; end it with `;`"));
        }
        if !separated {
            return Err(input.error("expected `,` before another clause, or `;` to end the item"));
        }
        if input.peek(Token![#]) {
            return Err(input.error(
                "a clause cannot have attributes; put `#[cfg]` on an entry of its list, \
                 or declare the item once for each configuration",
            ));
        }
        clause(input, &mut clauses)?;
    }
}

/// Whether the input continues like `node NAME`, perhaps after attributes.
fn starts_item(input: ParseStream) -> bool {
    let ahead = input.fork();
    // The comma rules out `executor NAME,`, which is a clause that lacks its colon.
    gated(&ahead, ItemKind::parse).is_ok() && ahead.peek(Ident) && !ahead.peek2(Token![,])
}

fn clause(input: ParseStream, clauses: &mut Clauses) -> syn::Result<()> {
    let (clause, span) = Clause::parse(input)?;
    let fail = |message: String| Err(syn::Error::new(span, message));
    if clauses.has(clause) {
        return fail(format!("{clause} is given twice; keep one"));
    }
    if matches!(clause, Clause::Task | Clause::Spawn) && clauses.body.is_some() {
        return fail(
            "`task:` and `spawn:` exclude each other; keep `task:` for a plain `async fn`, \
             or `spawn:` for an `#[embassy_executor::task]`"
                .to_owned(),
        );
    }
    match (clause.is_flag(), input.parse::<Option<Token![:]>>()?) {
        (true, Some(_)) => return fail(format!("{clause} takes no value; write it alone")),
        (false, None) => {
            return fail(format!(
                "expected `:` and a value after `{}`",
                clause.word()
            ));
        }
        _ => {}
    }
    clauses.written.push((clause, span));
    value(input, clause, clauses)
}

fn value(input: ParseStream, clause: Clause, clauses: &mut Clauses) -> syn::Result<()> {
    let settings = &mut clauses.settings;
    match clause {
        Clause::Deps => clauses.deps = names(input)?,
        Clause::After => clauses.after = names(input)?,
        Clause::Provides => resource::provides(input, clauses)?,
        Clause::Resources => {
            clauses.resources = list(input, "[NAME: Type]", |entry| {
                gated(entry, resource::resource)
            })?;
        }
        Clause::Executor => clauses.executor = Some(input.parse()?),
        Clause::Task => clauses.body = Some(body::task(input)?),
        Clause::Spawn => clauses.body = Some(body::spawn(input)?),
        Clause::Policy => clauses.policy = Some(policy::policy(input)?),
        Clause::Min => clauses.min = Some(number(input)?),
        Clause::Max => clauses.max = Some(number(input)?),
        Clause::PoolSize => settings.pool_size = Some(number(input)?),
        Clause::MaxRestarts => settings.max_restarts = Some(number(input)?),
        Clause::StartTimeout => settings.start_timeout = Some(duration(input)?),
        Clause::SlotTimeout => settings.slot_timeout = Some(duration(input)?),
        Clause::AckTimeout => settings.ack_timeout = Some(duration(input)?),
        Clause::Watchdog => settings.watchdog = Some(duration(input)?),
        Clause::Linger => settings.linger = Some(duration(input)?),
        Clause::Restart => settings.restart = Some(Restart::parse(input)?.0),
        Clause::Backoff => settings.backoff = Some(backoff(input)?),
        Clause::ReportsReady => settings.reports_ready = true,
        Clause::Kill => settings.kill = true,
        Clause::Cancel => settings.cancel = true,
        Clause::Optional => settings.optional = true,
        Clause::Disabled => settings.disabled = true,
    }
    Ok(())
}
