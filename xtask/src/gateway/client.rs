//! Talks to a gateway, with curl as a user would.

use std::io::Write;
use std::net::{Ipv4Addr, TcpStream};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use tempfile::NamedTempFile;

use super::process::{PATIENCE, eventually};
use crate::cargo;

/// QEMU takes seconds to repeat a connection attempt that the device missed; a new one is quicker.
const PROBE_TIMEOUT: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub struct Client {
    port: u16,
    /// Sent with every request, unless it is empty.
    pub token: String,
}

#[derive(Debug)]
pub struct Response {
    pub code: u16,
    pub body: String,
}

#[derive(Debug, Deserialize)]
pub struct Status {
    pub version: String,
    pub update: String,
    pub crash: Option<String>,
    pub network_starts: u32,
    pub millicelsius: Option<i32>,
    pub blinks: u32,
    pub pool: Pool,
    pub nodes: Vec<Node>,
}

#[derive(Debug, Deserialize)]
pub struct Pool {
    pub running: u8,
    pub busy: u8,
    pub max: u8,
}

#[derive(Debug, Deserialize)]
pub struct Node {
    pub name: String,
    pub state: String,
    pub reason: Option<String>,
    pub restarts: u32,
    pub last_fault: Option<String>,
    pub cpu_permille: u16,
}

#[derive(Debug, Deserialize)]
pub struct Events {
    pub format: u32,
    pub nodes: Vec<Vertex>,
    pub events: Vec<Event>,
}

#[derive(Debug, Deserialize)]
pub struct Vertex {
    pub name: String,
    pub deps: Vec<String>,
}

#[derive(Debug, Deserialize)]
pub struct Event {
    pub at_us: u64,
    pub node: String,
    pub state: String,
    pub fault: Option<String>,
}

impl Status {
    pub fn node(&self, name: &str) -> &Node {
        let node = self.nodes.iter().find(|node| node.name == name);
        node.unwrap_or_else(|| panic!("the status has no node {name}"))
    }

    pub fn is(&self, name: &str, state: &str) -> bool {
        self.node(name).state == state
    }

    /// Whether all is up that a boot starts, and a sample has gone from the tier through core 1.
    pub fn is_all_up(&self) -> bool {
        let names = ["net", "listener", "http0", "sampler", "filter", "beacon"];
        names.iter().all(|name| self.is(name, "running")) && self.millicelsius.is_some()
    }
}

impl Response {
    /// Fails unless it has this code, and a body with this text in it.
    pub fn expect(&self, code: u16, text: &str) -> Result<()> {
        let is_expected = self.code == code && self.body.contains(text);
        ensure!(
            is_expected,
            "expected {code} with {text:?}, got {} {}",
            self.code,
            self.body
        );
        Ok(())
    }

    pub fn json<T: DeserializeOwned>(&self) -> Result<T> {
        self.expect(200, "")?;
        serde_json::from_str(&self.body).with_context(|| format!("in {}", self.body))
    }
}

impl Client {
    pub fn new(port: u16, token: &str) -> Self {
        let token = token.to_owned();
        Self { port, token }
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://127.0.0.1:{}{path}", self.port)
    }

    /// curl, ready to send a request. It prints the body, a newline and the code.
    pub fn curl(&self, method: &str, path: &str) -> Command {
        let mut curl = Command::new("curl");
        // The user's own configuration and proxy have no say.
        curl.args(["--disable", "--noproxy", "*", "--silent", "--show-error"]);
        curl.args(["--max-time", &PATIENCE.as_secs().to_string()]);
        curl.args([
            "--write-out",
            "\n%{http_code}",
            "--request",
            method,
            &self.url(path),
        ]);
        if !self.token.is_empty() {
            curl.args(["--oauth2-bearer", &self.token]);
        }
        curl
    }

    /// Fails only if no whole response comes.
    pub fn run(curl: &mut Command) -> Result<Response> {
        let output = cargo::output(curl)?;
        let (body, code) = output.rsplit_once('\n').context("curl printed no code")?;
        Ok(Response {
            code: code.parse()?,
            body: body.to_owned(),
        })
    }

    pub fn send(&self, method: &str, path: &str, body: &[u8]) -> Result<Response> {
        let mut curl = self.curl(method, path);
        let mut file = NamedTempFile::new()?;
        if !body.is_empty() {
            file.write_all(body)?;
            curl.arg("--data-binary")
                .arg(format!("@{}", file.path().display()));
        }
        Self::run(&mut curl).with_context(|| format!("{method} {path}"))
    }

    pub fn get(&self, path: &str) -> Result<Response> {
        Self::run(&mut self.curl("GET", path))
    }

    pub fn status(&self) -> Result<Status> {
        self.get("/api/status")?.json()
    }

    pub fn events(&self) -> Result<Events> {
        self.get("/api/events")?.json()
    }

    /// The status of a device that may be down.
    pub fn probe(&self) -> Result<Status> {
        let mut curl = self.curl("GET", "/api/status");
        Self::run(curl.args(["--max-time", &PROBE_TIMEOUT.as_secs().to_string()]))?.json()
    }

    /// Polls the status, through any outage, until `holds`.
    pub fn wait_for(&self, what: &str, holds: impl Fn(&Status) -> bool) -> Result<Status> {
        eventually(what, || {
            let status = self.probe()?;
            ensure!(holds(&status), "{status:?}");
            Ok(status)
        })
    }

    pub fn act(&self, node: &str, action: &str) -> Result<()> {
        self.change(&format!("/api/nodes/{node}/{action}"), "")
    }

    pub fn sleep(&self, duration_ms: u32) -> Result<()> {
        self.change(
            "/api/sleep",
            &serde_json::json!({ "duration_ms": duration_ms }).to_string(),
        )
    }

    pub fn change(&self, path: &str, body: &str) -> Result<()> {
        let response = self.send("POST", path, body.as_bytes())?;
        response
            .expect(202, "")
            .with_context(|| format!("POST {path}"))
    }

    pub fn start_ota(&self) -> Result<()> {
        self.act("ota", "start")?;
        self.wait_for("ota to start", |status| status.is("ota", "running"))
            .map(drop)
    }

    pub fn upload(&self, image: &[u8]) -> Result<Response> {
        self.send("PUT", "/api/firmware", image)
    }

    /// A connection on which `bytes` have been sent, for what curl will not do.
    pub fn connect_and_send(&self, bytes: &[u8]) -> Result<TcpStream> {
        let mut stream = TcpStream::connect((Ipv4Addr::LOCALHOST, self.port))?;
        stream.set_read_timeout(Some(PATIENCE))?;
        stream.write_all(bytes)?;
        Ok(stream)
    }

    /// A connection on which an upload of `image` has stopped halfway.
    pub fn upload_half(&self, image: &[u8]) -> Result<TcpStream> {
        let head = format!(
            "PUT /api/firmware HTTP/1.1\r\nAuthorization: Bearer {}\r\nContent-Length: {}\r\n\r\n",
            self.token,
            image.len()
        );
        self.connect_and_send(&[head.as_bytes(), &image[..image.len() / 2]].concat())
    }
}
