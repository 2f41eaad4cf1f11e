//! The values of `task:` and `spawn:`.

use syn::Expr;
use syn::parse::ParseStream;

use super::ungrouped;
use crate::model::{Body, Call};

pub(super) fn task(input: ParseStream) -> syn::Result<Body> {
    let expected = "`task:` takes an `async fn`, as `worker` or `worker(extra, arguments)`";
    call(ungrouped(input.parse()?), expected).map(Body::Worker)
}

pub(super) fn spawn(input: ParseStream) -> syn::Result<Body> {
    let expected = "`spawn:` takes an `#[embassy_executor::task]`, as `task` or \
                    `task(extra, arguments)`, or a closure `|spawner| ..`";
    match ungrouped(input.parse()?) {
        Expr::Closure(closure) => Ok(Body::SpawnClosure(closure)),
        other => call(other, expected).map(Body::Spawn),
    }
}

fn call(expr: Expr, expected: &str) -> syn::Result<Call> {
    let (function, extras) = match expr {
        Expr::Call(call) => (ungrouped(*call.func), call.args.into_iter().collect()),
        other => (other, Vec::new()),
    };
    match function {
        Expr::Path(function) => Ok(Call { function, extras }),
        other => Err(syn::Error::new_spanned(other, expected)),
    }
}
