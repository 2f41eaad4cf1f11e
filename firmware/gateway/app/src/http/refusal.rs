//! Every reason to refuse a request, with its status and its message.

use core::fmt;

use edge_http::Method;
use embassy_time::TimeoutError;
use gateway_format::image::ImageError;

use super::body::{MAX_JSON_BYTES, SLEEP_MS};
use super::request::MAX_HEADERS;
use super::{BUFFER_BYTES, CLIENT_TIMEOUT};
use crate::board::{Board, Target};
use crate::operator::QUEUED_COMMANDS;
use crate::update::ota::UpdateError;

#[derive(Clone, Copy)]
pub enum Refusal {
    Malformed,
    BadLength,
    Truncated,
    BadSleep,
    Unauthorized,
    NoIdentity,
    UnknownPath,
    UnknownNode,
    UnknownAction,
    UnknownProfile,
    WrongMethod { allowed: Method },
    TooSlow,
    Essential,
    Immune,
    NotRunning,
    Updating,
    LengthRequired,
    JsonTooLarge,
    QueueFull,
    HeadersTooLarge,
    ResponseTooLarge,
    Update(UpdateError),
}

impl Refusal {
    pub fn status(self) -> u16 {
        use UpdateError as Ota;
        match self {
            Self::Malformed | Self::BadLength | Self::Truncated | Self::BadSleep => 400,
            Self::Unauthorized => 401,
            Self::NoIdentity => 403,
            Self::UnknownPath | Self::UnknownNode | Self::UnknownAction | Self::UnknownProfile => {
                404
            }
            Self::WrongMethod { .. } => 405,
            Self::TooSlow => 408,
            Self::Essential | Self::Immune | Self::NotRunning | Self::Updating => 409,
            Self::Update(Ota::NotRunning | Ota::Busy) => 409,
            Self::LengthRequired => 411,
            Self::JsonTooLarge | Self::Update(Ota::Image(ImageError::TooLarge)) => 413,
            Self::Update(
                Ota::Image(_)
                | Ota::OtherBoard
                | Ota::Older { .. }
                | Ota::WrongLength { .. }
                | Ota::Corrupt,
            ) => 422,
            Self::QueueFull => 429,
            Self::HeadersTooLarge => 431,
            Self::ResponseTooLarge | Self::Update(Ota::Flash) => 500,
        }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let message = match *self {
            Self::Malformed => "this is not a whole HTTP/1 request",
            Self::BadLength => "Content-Length must be one whole number",
            Self::Truncated => "the body is shorter than its Content-Length",
            Self::Unauthorized => {
                "a change needs the header `Authorization: Bearer TOKEN`, with this device's token"
            }
            Self::NoIdentity => "this device has no token and no key: flash a factory image",
            Self::UnknownPath => "there is no such path",
            Self::UnknownNode => "there is no such node: /api/status lists them",
            Self::UnknownAction => "there is no such action: /api/status lists each node's",
            Self::UnknownProfile => "there is no such profile: /api/status lists them",
            Self::Essential => {
                "without this node no client could start it again: restart it instead"
            }
            Self::Immune => "this node cannot be provoked in that way",
            Self::NotRunning => "this node is not running",
            Self::Updating => "an update is in progress: wait until it is confirmed or rolled back",
            Self::LengthRequired => "send the body with a Content-Length, not in chunks",
            Self::ResponseTooLarge => "the response does not fit the buffer",
            Self::Update(UpdateError::NotRunning) => {
                "the ota node must run throughout an upload: POST /api/nodes/ota/start"
            }
            Self::Update(UpdateError::Busy) => "another upload is in progress",
            Self::Update(UpdateError::Corrupt) => {
                "the image is corrupt: its code is not what was signed"
            }
            Self::Update(UpdateError::Flash) => "the flash has failed",
            Self::Update(UpdateError::Image(error)) => return error.fmt(f),
            Self::Update(UpdateError::OtherBoard) => {
                return write!(f, "the image is for another board than {}", Target::NAME);
            }
            Self::Update(UpdateError::Older { installed }) => {
                return write!(
                    f,
                    "the image is older than {installed}: to go back, sign the old code with a new version"
                );
            }
            Self::Update(UpdateError::WrongLength { signed, sent }) => {
                return write!(
                    f,
                    "the image was signed with {signed} bytes, but has {sent}"
                );
            }
            Self::BadSleep => {
                let (least, most) = SLEEP_MS.into_inner();
                return write!(
                    f,
                    r#"the body must be {{"duration_ms": N}}, with N from {least} to {most}"#
                );
            }
            Self::WrongMethod { allowed } => return write!(f, "this path takes only {allowed}"),
            Self::TooSlow => {
                let seconds = CLIENT_TIMEOUT.as_secs();
                return write!(
                    f,
                    "the request is too slow: its headers, and each 2 KiB of its body, have {seconds} s"
                );
            }
            Self::JsonTooLarge => {
                return write!(f, "the body may have at most {MAX_JSON_BYTES} bytes");
            }
            Self::QueueFull => return write!(f, "{QUEUED_COMMANDS} commands are waiting already"),
            Self::HeadersTooLarge => {
                return write!(
                    f,
                    "a request may have at most {MAX_HEADERS} headers, in {BUFFER_BYTES} bytes"
                );
            }
        };
        f.write_str(message)
    }
}

impl From<TimeoutError> for Refusal {
    fn from(_: TimeoutError) -> Self {
        Self::TooSlow
    }
}

impl From<UpdateError> for Refusal {
    fn from(error: UpdateError) -> Self {
        Self::Update(error)
    }
}
