//! Reads a request, checks that it is allowed, and acts on it.

use edge_http::io::{Body, Error};
use edge_http::{BodyType, Headers, RequestHeaders};
use embassy_time::with_timeout;

use super::refusal::Refusal;
use super::response::Reply;
use super::route::{self, Action, Change, Route};
use super::{CLIENT_TIMEOUT, body};
use crate::board::Socket;
use crate::graph::GRAPH;
use crate::operator::{self, Command};
use crate::update::installed::{self, Phase};

/// Browsers send about twenty.
pub const MAX_HEADERS: usize = 40;

pub async fn handle(socket: &mut Socket, buffer: &mut [u8]) -> Result<Reply, Refusal> {
    // Not edge-http's server loop: it panics on a bad Content-Length, answers no malformed request,
    // and reads the whole of an upload before it will refuse it.
    let mut request: RequestHeaders<MAX_HEADERS> = RequestHeaders::new();
    let received = with_timeout(CLIENT_TIMEOUT, request.receive(buffer, &mut *socket, false)).await;
    let (rest, rest_bytes) = received?.map_err(|error| match error {
        Error::TooManyHeaders | Error::TooLongHeaders => Refusal::HeadersTooLarge,
        _ => Refusal::Malformed,
    })?;
    let length = content_length(&request.headers)?;

    let change = match route::find(request.method, request.path)? {
        Route::Page => return Ok(Reply::Page),
        Route::Status => return Ok(Reply::Status),
        Route::Events => return Ok(Reply::Events),
        Route::Change(change) => change,
    };
    authorize(&request.headers)?;
    // A change could spoil a trial, and would not outlast a reset.
    if matches!(installed::phase(), Phase::Pending | Phase::Trial) {
        return Err(Refusal::Updating);
    }

    let mut body = Body::new(BodyType::ContentLen(length), rest, rest_bytes, socket);
    let command = match change {
        Change::Node { name, action } => {
            let node = GRAPH.find(name).ok_or(Refusal::UnknownNode)?;
            match route::action(node, action)? {
                Action::Command(command) => command,
                Action::Provoke(victim, mishap) => return Ok(Reply::Provoked(victim, mishap)),
            }
        }
        Change::Profile { name } => Command::Enter(route::profile(name)?),
        Change::Sleep => Command::Sleep(body::sleep_duration(&mut body, length).await?),
        Change::Firmware => {
            body::upload(&mut body, length).await?;
            return Ok(Reply::Accepted);
        }
    };
    operator::submit(command)
        .then_some(Reply::Accepted)
        .ok_or(Refusal::QueueFull)
}

fn content_length(headers: &Headers<MAX_HEADERS>) -> Result<u64, Refusal> {
    if headers.get_raw("Transfer-Encoding").is_some() {
        return Err(Refusal::LengthRequired);
    }
    let mut values = (headers.iter_raw())
        .filter(|(name, _)| name.eq_ignore_ascii_case("Content-Length"))
        .map(|(_, value)| str::from_utf8(value).ok()?.parse().ok());
    match (values.next(), values.next()) {
        (None, _) => Ok(0),
        (Some(Some(length)), None) => Ok(length),
        _ => Err(Refusal::BadLength),
    }
}

/// The token travels in a header that a browser never adds by itself, and that it lets another
/// site's page set only with a permission (CORS) which this server never gives.
fn authorize(headers: &Headers<MAX_HEADERS>) -> Result<(), Refusal> {
    let identity = installed::identity().ok_or(Refusal::NoIdentity)?;
    match headers
        .get("Authorization")
        .and_then(|value| value.split_once(' '))
    {
        Some((scheme, token))
            if scheme.eq_ignore_ascii_case("Bearer") && identity.accepts(token) =>
        {
            Ok(())
        }
        _ => Err(Refusal::Unauthorized),
    }
}
