//! The control plane: a member of the HTTP pool answers one request on each connection.

mod body;
mod refusal;
mod report;
mod request;
mod response;
mod route;

use chancery::TaskNode;
use embassy_futures::select::select;
use embassy_time::{Duration, Timer, with_timeout};

use crate::board::Socket;
use crate::net::listener::Lines;

/// Holds first a request's headers, then the response's body.
const BUFFER_BYTES: usize = 8 * 1024;
/// The time that a client has for its headers, for each block of its body, and for the response.
const CLIENT_TIMEOUT: Duration = Duration::from_secs(5);
/// The time to finish a request once asked to stop. It may be the request that asked for the stop.
const STOP_GRACE: Duration = Duration::from_secs(1);

pub async fn run(member: &'static TaskNode, lines: &'static Lines) {
    let mut buffer = [0; BUFFER_BYTES];
    while let Some(mut client) = lines.next_client(member).await {
        let out_of_grace = async {
            member.wait_shutdown().await;
            Timer::after(STOP_GRACE).await;
        };
        select(serve(&mut client.socket, &mut buffer), out_of_grace).await;
    }
}

async fn serve(socket: &mut Socket, buffer: &mut [u8]) {
    let reply = request::handle(socket, buffer).await;
    // A client that has gone, or does not read, cannot be told so.
    let _ = with_timeout(CLIENT_TIMEOUT, response::send(socket, buffer, reply)).await;
    // Only now, because this takes effect with no orderly stop.
    if let Ok(response::Reply::Provoked(victim, mishap)) = reply {
        victim.provoke(mishap);
    }
}
