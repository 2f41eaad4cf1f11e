//! Whatever is wrong with a request, the answer names it and the device stays as it was.

use std::io::Read;
use std::net::{Shutdown, TcpStream};

use anyhow::{Context, Result, ensure};
use gateway_format::layout::{ACTIVE, ERASED, IDENTITY, MAX_IMAGE_BYTES, SPARE};

use super::Bench;
use crate::gateway::board::Board;
use crate::gateway::client::{Client, Response};
use crate::gateway::device::Device;
use crate::gateway::image;
use crate::gateway::process::eventually;
use crate::gateway::secrets::Secrets;

const CHANGES: [(&str, &str); 5] = [
    ("POST", "/api/nodes/sampler/stop"),
    ("POST", "/api/nodes/beacon/hang"),
    ("POST", "/api/profiles/quiet/enter"),
    ("POST", "/api/sleep"),
    ("PUT", "/api/firmware"),
];

pub fn read_response(mut stream: TcpStream) -> Result<Response> {
    let mut text = String::new();
    stream.read_to_string(&mut text)?;
    let code = text
        .split(' ')
        .nth(1)
        .with_context(|| format!("the response is {text:?}"))?;
    Ok(Response {
        code: code.parse()?,
        body: text,
    })
}

/// Fails if `requests` moved any node but the pool's, or changed flash outside the spare partition.
fn changes_nothing(device: &Device, requests: impl FnOnce() -> Result<()>) -> Result<()> {
    let snapshot = || -> Result<_> {
        let events = device.client.events()?.events.into_iter();
        let moves = events.filter(|event| !event.node.starts_with("http"));
        let moves: Vec<_> = moves
            .map(|event| (event.at_us, event.node, event.state))
            .collect();
        Ok((moves, device.read_flash(0..ACTIVE.end)?))
    };
    let (moves, flash) = snapshot()?;
    requests()?;
    let (moves_after, flash_after) = snapshot()?;
    ensure!(moves_after == moves, "nodes moved: {moves_after:?}");
    ensure!(flash_after == flash, "the flash changed");
    Ok(())
}

pub fn a_change_needs_the_token_and_its_method(_: &Bench, device: &mut Device) -> Result<()> {
    changes_nothing(device, || {
        let mut stranger = device.client.clone();
        let token = &device.client.token;
        for (method, path) in CHANGES {
            for wrong_token in ["", "guess", &token[1..]] {
                stranger.token = wrong_token.to_owned();
                stranger
                    .send(method, path, b"")?
                    .expect(401, "Bearer")
                    .context(path)?;
            }
            device.client.get(path)?.expect(405, method).context(path)?;
            // A browser asks this before it lets another site send a token.
            let preflight = Client::run(device.client.curl("OPTIONS", path).arg("--include"))?;
            preflight.expect(405, &format!("Allow: {method}"))?;
            ensure!(!preflight.body.to_lowercase().contains("access-control"));
        }
        Ok(())
    })
}

pub fn a_device_without_an_identity_accepts_no_change(
    _: &Bench,
    device: &mut Device,
) -> Result<()> {
    device.cut_power();
    device.erase_flash(IDENTITY)?;
    device.boot()?;
    CHANGES.iter().try_for_each(|(method, path)| {
        device
            .client
            .send(method, path, b"")?
            .expect(403, "no token")
    })
}

pub fn bad_requests_are_refused_and_change_nothing(_: &Bench, device: &mut Device) -> Result<()> {
    let client = &device.client;
    let long_body = " ".repeat(257);
    let with_curl = [
        ("/api/nodes/nobody/stop", "", 404, "no such node"),
        ("/api/nodes/sampler/explode", "", 404, "no such action"),
        ("/api/nodes/sampler/stop/now", "", 404, "no such path"),
        ("/api/profiles/loud/enter", "", 404, "no such profile"),
        ("/api/nodes/net/stall", "", 409, "cannot be provoked"),
        ("/api/nodes/ota/restart", "", 409, "not running"),
        ("/api/sleep", "", 400, "duration_ms"),
        ("/api/sleep", r#"{"duration_ms": 5"#, 400, "duration_ms"),
        ("/api/sleep", r#"{"duration_ms": -1}"#, 400, "duration_ms"),
        ("/api/sleep", r#"{"duration_ms": 3600001}"#, 400, "3600000"),
        (
            "/api/sleep",
            r#"{"duration_ms": 18446744073709551621}"#,
            400,
            "3600000",
        ),
        (
            "/api/sleep",
            r#"{"duration_ms": 5, "hours": 1}"#,
            400,
            "duration_ms",
        ),
        ("/api/sleep", &long_body, 413, "256 bytes"),
    ];
    let request = |headers: &str| format!("GET /api/status HTTP/1.1\r\n{headers}\r\n");
    let by_hand = [
        ("hello, gateway\r\n\r\n".to_owned(), 400, "not a whole HTTP"),
        ("\u{16}\u{3}\u{1}\0".to_owned(), 400, "not a whole HTTP"),
        (
            request("Content-Length: many\r\n"),
            400,
            "Content-Length must",
        ),
        (
            request("Content-Length: 1\r\nContent-Length: 2\r\n"),
            400,
            "Content-Length must",
        ),
        (
            request("Transfer-Encoding: chunked\r\n"),
            411,
            "not in chunks",
        ),
        (request(&"A: b\r\n".repeat(41)), 431, "40 headers"),
        (
            request(&format!("Cookie: {}\r\n", "x".repeat(9000))),
            431,
            "8192 bytes",
        ),
    ];
    changes_nothing(device, || {
        for (path, body, code, text) in with_curl {
            client
                .send("POST", path, body.as_bytes())?
                .expect(code, text)
                .with_context(|| format!("{path} {body}"))?;
        }
        for (bytes, code, text) in by_hand {
            read_response(client.connect_and_send(bytes.as_bytes())?)?.expect(code, text)?;
        }
        Ok(())
    })
}

pub fn bad_images_are_refused_and_change_nothing(bench: &Bench, device: &mut Device) -> Result<()> {
    let (client, code) = (&device.client, &bench.build.code);
    let good = bench.sign("2", code)?;
    let flipped = |offset: usize| {
        let mut image = good.clone();
        image[offset] ^= 2;
        image
    };
    client.upload(&good)?.expect(409, "/api/nodes/ota/start")?;
    client.start_ota()?;

    let stranger = Secrets::throwaway()?;
    let refused_unwritten = [
        (Vec::new(), 422, "not a gateway image"),
        (code.clone(), 422, "not a gateway image"),
        (flipped(4), 422, "format 3"),
        (flipped(28), 422, "not signed with this device's key"),
        (
            image::sign(bench.board, "2", code, &stranger)?,
            422,
            "not signed with this device's key",
        ),
        (
            image::sign(Board::Rp2350, "2", code, &bench.secrets)?,
            422,
            "another board",
        ),
        (bench.sign("0.9", code)?, 422, "older than 1"),
        (good[..good.len() - 1].to_vec(), 422, "was signed with"),
        ([&good[..], b"\n"].concat(), 422, "was signed with"),
        (vec![0; MAX_IMAGE_BYTES as usize + 1], 413, "524288 bytes"),
    ];
    changes_nothing(device, || {
        for (image, code, text) in refused_unwritten {
            client.upload(&image)?.expect(code, text)?;
        }
        ensure!(
            device.read_flash(SPARE)?.iter().all(|byte| *byte == ERASED),
            "a refused image was written"
        );

        let unfinished = client.upload_half(&good)?;
        eventually("the upload to begin", || {
            ensure!(
                device
                    .read_flash(SPARE)?
                    .starts_with(&good[..good.len() / 4])
            );
            Ok(())
        })?;
        client.upload(&good)?.expect(409, "another upload")?;
        unfinished.shutdown(Shutdown::Write)?;
        read_response(unfinished)?.expect(400, "shorter than its Content-Length")?;
        client
            .upload(&flipped(good.len() - 1))?
            .expect(422, "corrupt")
    })?;
    client
        .upload(&good)?
        .expect(202, "")
        .context("a good image after the bad ones")
}
