//! Clauses that do not fit the node or pool they are on, or each other.

use std::fmt::Display;

use crate::ast::{self, Unit};
use crate::diagnostic::Errors;
use crate::keyword::Clause;
use crate::model::{Body, Duration, Mode, Number};

pub(super) fn check(unit: &Unit, errors: &mut Errors) {
    let mut rules = Rules { unit, errors };
    if unit.is_pool {
        rules.pool();
    } else {
        rules.node();
    }
    rules.body();
    rules.cancel();
    rules.restart();
    rules.literal_values();
}

struct Rules<'a> {
    unit: &'a Unit,
    errors: &'a mut Errors,
}

impl Rules<'_> {
    fn has(&self, clause: Clause) -> bool {
        self.unit.clauses.has(clause)
    }

    /// Reports the clause if it was given. The reason continues a sentence that begins with it.
    fn refuse(&mut self, clause: Clause, reason: impl Display) {
        if let Some(span) = self.unit.clauses.span_of(clause) {
            self.errors.report(span, format!("{clause} {reason}"));
        }
    }

    fn node(&mut self) {
        for clause in [Clause::Policy, Clause::Min, Clause::Max] {
            self.refuse(clause, "is for pools; remove it, or declare a `pool`");
        }
        if self.unit.modes != [Mode::OnDemand] {
            let reason = "applies only to an `OnDemand` node; remove it, or change the mode";
            self.refuse(Clause::Linger, reason);
        }
        if !self.has(Clause::Task) {
            let reason = "needs `task:`; for a `spawn:` task, write \
                          `#[embassy_executor::task(pool_size = ..)]`";
            self.refuse(Clause::PoolSize, reason);
        }
        if self.unit.clauses.body.is_none() {
            for clause in [Clause::Executor, Clause::Restart] {
                let reason = "has no effect on a node that the application spawns; \
                              remove it, or add `task:` or `spawn:`";
                self.refuse(clause, reason);
            }
        }
    }

    fn pool(&mut self) {
        let reason = "is for nodes; a pool is sized by its list of modes, so remove it";
        self.refuse(Clause::PoolSize, reason);
        let reason = "is for nodes; a pool's `policy:` decides when members stop, so remove it";
        self.refuse(Clause::Linger, reason);
        let reason = "is for nodes, as a slot has one provider; move it to a node";
        self.refuse(Clause::Provides, reason);
    }

    fn body(&mut self) {
        let clauses = &self.unit.clauses;
        if !self.has(Clause::Task) {
            const FIX: &str = "remove it, or name a plain `async fn` with `task:`";
            if ast::present(&clauses.resources).next().is_some() {
                let reason = format!("needs `task:`, whose shell passes them to the worker; {FIX}");
                self.refuse(Clause::Resources, reason);
            }
            for clause in [Clause::Cancel, Clause::Kill, Clause::Watchdog] {
                let reason = format!("needs `task:`, as no other task can be dropped; {FIX}");
                self.refuse(clause, reason);
            }
        }
        if let Some(Body::SpawnClosure(closure)) = &clauses.body {
            let message = if self.unit.is_pool {
                "a closure cannot tell which member it spawns; name the task, as `task` or \
                 `task(extra, arguments)`"
            } else if self.has(Clause::Executor) {
                "a closure is given the default executor's `Spawner`, so it cannot follow \
                 `executor:`; name the task, as `task` or `task(extra, arguments)`"
            } else {
                return;
            };
            self.errors.push(syn::Error::new_spanned(closure, message));
        }
    }

    fn cancel(&mut self) {
        if !(self.has(Clause::Cancel) && self.has(Clause::Task)) {
            return;
        }
        if self.unit.modes.contains(&Mode::Pause) {
            let reason =
                "drops the worker, but `Pause` keeps it; remove `cancel`, or use `Terminate`";
            self.refuse(Clause::Cancel, reason);
        }
        let reason = "needs the worker to call `beat()` on its node, but a `cancel` worker is \
                      given no node; remove one of the two";
        self.refuse(Clause::Watchdog, reason);
    }

    fn restart(&mut self) {
        if self.has(Clause::Restart) {
            return;
        }
        let reason = "has no effect without `restart:`; add `restart: on_failure`, or remove it";
        self.refuse(Clause::MaxRestarts, reason);
        // A pool replaces members that exit, with back-off, whether or not it says `restart:`.
        if !self.unit.is_pool {
            self.refuse(Clause::Backoff, reason);
        }
    }

    fn literal_values(&mut self) {
        let settings = &self.unit.clauses.settings;
        if let Some(Number::Literal { value: 0, span }) = settings.pool_size {
            let message = "`pool_size:` of 0 leaves no room for the task; use 1 or more";
            self.errors.report(span, message);
        }
        for (clause, bound) in [
            (Clause::Watchdog, &settings.watchdog),
            (Clause::StartTimeout, &settings.start_timeout),
        ] {
            if let Some(Duration::Literal { millis: 0, span }) = bound {
                let message = format!("{clause} of 0 would expire at once; give it a longer time");
                self.errors.report(*span, message);
            }
        }
        let Some(backoff) = &settings.backoff else {
            return;
        };
        match (&backoff.first, &backoff.longest) {
            (Duration::Literal { millis: 0, span }, _)
            | (_, Duration::Literal { millis: 0, span }) => {
                let message = "a delay of 0 would restart in a busy loop; use `1ms` or more";
                self.errors.report(*span, message);
            }
            (
                Duration::Literal {
                    millis: first,
                    span,
                },
                Duration::Literal {
                    millis: longest, ..
                },
            ) if first > longest => {
                let message = format!(
                    "the first delay ({first} ms) exceeds the longest ({longest} ms); \
                     write the shorter one first"
                );
                self.errors.report(*span, message);
            }
            _ => {}
        }
    }
}
