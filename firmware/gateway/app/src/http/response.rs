//! Sends the response to a request.

use edge_http::io::Error;
use edge_http::{ConnectionType, Method, ResponseHeaders};
use embedded_io_async::Write;
use heapless::String;

use super::refusal::Refusal;
use super::report;
use crate::provoke::{Mishap, Victim};

const PAGE: &str = concat!(
    include_str!("../../page/page.html"),
    "<style>\n",
    include_str!("../../page/page.css"),
    "</style>\n<script type=\"module\">\n",
    include_str!("../../page/page.js"),
    "</script>\n",
);
/// The page loads nothing, talks only to its device, and cannot be framed by another site.
const CONTENT_POLICY: &str = "default-src 'none'; script-src 'unsafe-inline'; \
    style-src 'unsafe-inline'; img-src data:; connect-src 'self'; frame-ancestors 'none'";

#[derive(Clone, Copy)]
pub enum Reply {
    Page,
    Status,
    Events,
    /// The change is allowed and will follow.
    Accepted,
    Provoked(&'static Victim, Mishap),
}

pub async fn send<W: Write>(
    socket: &mut W,
    buffer: &mut [u8],
    reply: Result<Reply, Refusal>,
) -> Result<(), Error<W::Error>> {
    let mut response: ResponseHeaders<8> = ResponseHeaders::new();
    let headers = &mut response.headers;
    headers.set_content_type("application/json");
    let rendered = reply.and_then(|reply| match reply {
        Reply::Page => Ok((200, None)),
        Reply::Status => Ok((200, Some(report::status(buffer)?))),
        Reply::Events => Ok((200, Some(report::events(buffer)?))),
        Reply::Accepted | Reply::Provoked(..) => Ok((202, Some(report::accepted(buffer)?))),
    });
    let (code, body) = match rendered {
        Ok((code, Some(json_bytes))) => (code, &buffer[..json_bytes]),
        Ok((code, None)) => {
            headers.set_content_type("text/html; charset=utf-8");
            headers.set("Content-Security-Policy", CONTENT_POLICY);
            (code, PAGE.as_bytes())
        }
        Err(refusal) => {
            match refusal {
                Refusal::Unauthorized => _ = headers.set("WWW-Authenticate", "Bearer"),
                Refusal::WrongMethod { allowed } => _ = headers.set("Allow", name(allowed)),
                _ => {}
            }
            let json_bytes = report::refusal(buffer, refusal).unwrap_or(0);
            (refusal.status(), &buffer[..json_bytes])
        }
    };
    let mut length: String<20> = String::new();
    headers
        .set_content_len(body.len() as u64, &mut length)
        .set_cache_control("no-store")
        .set("X-Content-Type-Options", "nosniff");
    response.code = code;
    response
        .send(ConnectionType::Close, false, &mut *socket)
        .await?;
    socket.write_all(body).await.map_err(Error::Io)?;
    socket.flush().await.map_err(Error::Io)
}

fn name(method: Method) -> &'static str {
    match method {
        Method::Post => "POST",
        Method::Put => "PUT",
        _ => "GET",
    }
}
