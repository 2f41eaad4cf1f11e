//! The gateway under load, and with clients that dawdle.

use std::io::{ErrorKind, Read};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use super::Bench;
use crate::gateway::client::{Client, Status};
use crate::gateway::device::Device;
use crate::gateway::process::{PATIENCE, eventually};

/// Every other one is a restart of the network, and the rest are sleep cycles.
const OUTAGES: u32 = 40;
const REQUESTS_PER_OUTAGE: u32 = 25;
/// With the client that causes the outages, and a closing connection for each, these cannot take all
/// of the device's eight sockets. So only an outage excuses a failure.
const CLIENTS: usize = 2;
/// Longer than the pool's cooldown, which any request may begin anew.
const QUIET_TIME: Duration = Duration::from_millis(2500);

/// Whether the link may be down: from just before a command until the new network has answered.
enum Link {
    Down,
    UpSince(Instant),
}

struct Traffic<'a> {
    client: &'a Client,
    link: Mutex<Link>,
    unsent: AtomicU32,
    succeeded: AtomicU32,
    retries: AtomicU32,
}

impl Traffic<'_> {
    fn set_link(&self, link: Link) {
        *self.link.lock().expect("no holder panics") = link;
    }

    fn send_requests(&self) -> Result<()> {
        while self
            .unsent
            .fetch_update(SeqCst, SeqCst, |left| left.checked_sub(1))
            .is_ok()
        {
            self.request()?;
            self.succeeded.fetch_add(1, SeqCst);
        }
        Ok(())
    }

    fn request(&self) -> Result<Status> {
        let first_try = Instant::now();
        loop {
            let sent = Instant::now();
            let error = match self.client.get("/api/status") {
                // A response that arrives must be right, outage or not.
                Ok(response) => return response.json(),
                Err(error) => error,
            };
            let met_outage = match *self.link.lock().expect("no holder panics") {
                Link::Down => true,
                Link::UpSince(since) => sent < since,
            };
            ensure!(
                met_outage,
                "a request failed while the link was up: {error:#}"
            );
            ensure!(
                first_try.elapsed() < PATIENCE,
                "a request was left hanging: {error:#}"
            );
            self.retries.fetch_add(1, SeqCst);
        }
    }

    /// Takes the link down amid a batch of requests.
    fn cause_outage(&self, number: u32) -> Result<()> {
        while self.unsent.load(SeqCst) > REQUESTS_PER_OUTAGE * 2 / 3 {
            self.request()?;
        }
        self.set_link(Link::Down);
        match number % 2 {
            0 => self.client.act("net", "restart")?,
            _ => self.client.sleep(100)?,
        }
        self.client.wait_for("a new network", |status| {
            status.network_starts == number + 1
        })?;
        self.set_link(Link::UpSince(Instant::now()));
        Ok(())
    }
}

pub fn a_thousand_requests_outlast_restarts_and_sleep(
    _: &Bench,
    device: &mut Device,
) -> Result<()> {
    let traffic = Traffic {
        client: &device.client,
        link: Mutex::new(Link::UpSince(Instant::now())),
        unsent: AtomicU32::new(0),
        succeeded: AtomicU32::new(0),
        retries: AtomicU32::new(0),
    };
    for number in 1..=OUTAGES {
        traffic.unsent.store(REQUESTS_PER_OUTAGE, SeqCst);
        let outcome = thread::scope(|scope| {
            let clients = [(); CLIENTS].map(|()| {
                // Giving up the batch frees the thread that waits for it to be under way.
                scope.spawn(|| {
                    traffic
                        .send_requests()
                        .inspect_err(|_| traffic.unsent.store(0, SeqCst))
                })
            });
            traffic.cause_outage(number)?;
            clients
                .into_iter()
                .try_for_each(|client| client.join().expect("it does not panic"))
        });
        outcome.with_context(|| format!("in outage {number}"))?;
    }
    let (succeeded, retries) = (traffic.succeeded.into_inner(), traffic.retries.into_inner());
    ensure!(succeeded == 1000);
    let status = device.client.wait_for("the graph", Status::is_all_up)?;
    ensure!(status.network_starts == OUTAGES + 1, "{status:?}");
    // A Pause node blinks as it resumes, and counts on from where it was.
    ensure!(status.blinks > OUTAGES / 2, "{status:?}");
    println!("    {succeeded} requests succeeded across {OUTAGES} outages, with {retries} retries");
    Ok(())
}

pub fn the_pool_grows_under_load_and_shrinks_after_it(
    _: &Bench,
    device: &mut Device,
) -> Result<()> {
    let client = &device.client;
    let idle = client.status()?.pool;
    ensure!(idle.running < idle.max, "{idle:?}");
    // Each of these keeps a member waiting for its body, and asking for the status takes the last.
    let long_request = || {
        Client::run(
            client
                .curl("POST", "/api/sleep")
                .args(["--header", "Content-Length: 9"]),
        )
    };
    eventually("every member to be busy", || {
        thread::scope(|scope| {
            let requests: Vec<_> = (1..idle.max).map(|_| scope.spawn(long_request)).collect();
            while !requests.iter().any(|request| request.is_finished()) {
                let pool = client.status()?.pool;
                if (pool.running, pool.busy) == (idle.max, idle.max) {
                    return Ok(());
                }
            }
            anyhow::bail!("the pool is at {:?}", client.status()?.pool)
        })
    })?;

    eventually("the pool to shrink to one member", || {
        thread::sleep(QUIET_TIME);
        // The events are gathered before the member that this very request starts is up.
        let log = client.events()?;
        for member in 1..idle.max {
            let name = format!("http{member}");
            let mut states = log
                .events
                .iter()
                .rev()
                .filter(|event| event.node == name)
                .map(|event| &*event.state);
            let settled = states.find(|state| ["running", "stopped"].contains(state));
            ensure!(settled == Some("stopped"), "{name} is {settled:?}");
        }
        Ok(())
    })
}

pub fn slow_and_silent_clients_cannot_hold_the_pool(_: &Bench, device: &mut Device) -> Result<()> {
    let client = &device.client;
    let members = client.status()?.pool.max;
    let connect = |bytes: &[u8]| {
        (0..members)
            .map(|_| client.connect_and_send(bytes))
            .collect::<Result<Vec<_>>>()
    };

    let silent = connect(b"")?;
    let pool = client.status()?.pool;
    ensure!(pool.busy == 1, "silent clients hold members: {pool:?}");
    for mut stream in silent {
        let end = stream.read(&mut [0]).map_err(|error| error.kind());
        ensure!(
            matches!(end, Ok(0) | Err(ErrorKind::ConnectionReset)),
            "a silent client got {end:?}"
        );
    }

    let slow = connect(b"GET /api/status HTTP/1.1\r\nHost: gateway")?;
    client
        .status()
        .context("a client behind the slow ones was not served")?;
    for stream in slow {
        super::refusals::read_response(stream)?.expect(408, "too slow")?;
    }
    Ok(())
}
