//! Headless Chromium, driven through ChromeDriver.

use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::client::Client;
use super::process::{self, Server, eventually};

/// What WebDriver calls the reference to an element.
const ELEMENT_KEY: &str = "element-6066-11e4-a52e-4f735466cecf";

pub struct Browser {
    driver: Client,
    session: String,
    _server: Server,
}

impl Browser {
    pub fn open(url: &str) -> Result<Self> {
        let port = process::free_port(0)?;
        let mut chromedriver = Command::new("chromedriver");
        chromedriver
            .arg(format!("--port={port}"))
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        let server = Server::start(&mut chromedriver)
            .context("install it with `sudo apt-get install chromium chromium-driver` on Debian")?;
        let driver = Client::new(port, "");
        eventually("ChromeDriver", || driver.get("/status"))?;

        let mut arguments = vec![
            "--headless",
            "--window-size=1280,880",
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-dev-shm-usage",
            "--disable-gpu",
            // Over a pipe, the browser opens no port and ends when its driver does.
            "--remote-debugging-pipe",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
            "--no-proxy-server",
        ];
        #[cfg(unix)]
        if rustix::process::geteuid().is_root() {
            arguments.push("--no-sandbox");
        }
        let capabilities = json!({ "goog:chromeOptions": { "args": arguments } });
        let request = json!({ "capabilities": { "alwaysMatch": capabilities } });
        let session = post(&driver, "/session", &request)?;
        let id = session["sessionId"]
            .as_str()
            .context("ChromeDriver gave no session")?;
        let browser = Self {
            session: format!("/session/{id}"),
            driver,
            _server: server,
        };
        browser.go_to(url)?;
        Ok(browser)
    }

    pub fn go_to(&self, url: &str) -> Result<()> {
        self.post("/url", &json!({ "url": url })).map(drop)
    }

    /// The value of a JavaScript expression.
    pub fn evaluate(&self, expression: &str) -> Result<Value> {
        self.post(
            "/execute/sync",
            &json!({ "script": format!("return {expression}"), "args": [] }),
        )
    }

    /// Waits until an element matches `selector`, is visible, and has `text` in it.
    pub fn wait_for(&self, selector: &str, text: &str) -> Result<()> {
        let element = format!("document.querySelector({})", json!(selector));
        eventually(&format!("{selector} to show {text:?}"), || {
            let shown = self.evaluate(&format!(
                "{element}?.checkVisibility() && {element}.textContent"
            ))?;
            ensure!(
                shown.as_str().is_some_and(|shown| shown.contains(text)),
                "it shows {shown}"
            );
            Ok(())
        })
    }

    /// Clicks, as a user does, the button that posts to `path`.
    pub fn press(&self, path: &str) -> Result<()> {
        let selector = format!("button[data-path='{path}']:enabled");
        self.wait_for(&selector, "")?;
        let found = self.post(
            "/element",
            &json!({ "using": "css selector", "value": selector }),
        )?;
        let id = found[ELEMENT_KEY]
            .as_str()
            .context("ChromeDriver gave no element")?;
        self.post(&format!("/element/{id}/click"), &json!({}))
            .map(drop)
    }

    /// A PNG file's bytes.
    pub fn screenshot(&self) -> Result<Vec<u8>> {
        let reply: Value = self
            .driver
            .get(&format!("{}/screenshot", self.session))?
            .json()?;
        Ok(BASE64_STANDARD.decode(
            reply["value"]
                .as_str()
                .context("ChromeDriver gave no picture")?,
        )?)
    }

    fn post(&self, path: &str, request: &Value) -> Result<Value> {
        post(&self.driver, &format!("{}{path}", self.session), request)
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // Lets the driver remove the browser's profile. The browser ends either way.
        let _ = self.driver.send("DELETE", &self.session, b"");
    }
}

fn post(driver: &Client, path: &str, request: &Value) -> Result<Value> {
    let mut reply: Value = driver
        .send("POST", path, request.to_string().as_bytes())?
        .json()?;
    Ok(reply["value"].take())
}
