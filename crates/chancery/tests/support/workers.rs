//! Workers and resources that write to the journal.

use std::sync::Mutex;

use chancery::ResourceSlot;
use embassy_time::Timer;

use super::{Node, mark, note, now_ms};

/// The error code of the workers here.
pub const BROKEN: u8 = 7;

static BEGINNINGS: Mutex<Vec<(Node, u64)>> = Mutex::new(Vec::new());

/// When each run of `node` began, in milliseconds.
pub fn beginnings(node: Node) -> Vec<u64> {
    let all = BEGINNINGS.lock().unwrap();
    let own = all.iter().filter(|(other, _)| *other == node);
    own.map(|&(_, at)| at).collect()
}

/// Notes when a worker begins, and when its future is dropped.
pub struct Run {
    node: Node,
    /// From 0.
    pub index: usize,
    last_sign: char,
}

impl Run {
    pub fn begin(node: Node) -> Self {
        let index: usize = beginnings(node).len();
        let beginning: (Node, u64) = (node, now_ms());
        BEGINNINGS.lock().unwrap().push(beginning);
        mark('+', node);
        Self {
            node,
            index,
            last_sign: '-',
        }
    }

    /// Ends with `-` if `work` completes, and with `!` if it is dropped.
    async fn through(mut self, work: impl Future<Output = ()>) {
        self.last_sign = '!';
        work.await;
        self.last_sign = '-';
    }

    /// Fails after this run's entry of `lifetimes`. With none, it waits to be stopped.
    pub async fn live(&self, lifetimes: &[u64]) -> Result<(), u8> {
        match lifetimes.get(self.index) {
            Some(&millis) => self.fail_after(millis).await,
            None => {
                self.node.wait_shutdown().await;
                Ok(())
            }
        }
    }

    async fn fail_after(&self, millis: u64) -> Result<(), u8> {
        match self.node.until_shutdown(Timer::after_millis(millis)).await {
            Some(()) => Err(BROKEN),
            None => Ok(()),
        }
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        mark(self.last_sign, self.node);
    }
}

/// A resource that notes its own drop.
#[derive(Debug)]
pub struct Tracked(pub u32);

impl Drop for Tracked {
    fn drop(&mut self) {
        note(format_args!("drop {}", self.0));
    }
}

pub async fn serve(node: Node) {
    Run::begin(node).through(node.wait_shutdown()).await;
}

pub async fn slow_to_stop(node: Node, millis: u64) {
    let work = async {
        node.wait_shutdown().await;
        Timer::after_millis(millis).await;
    };
    Run::begin(node).through(work).await;
}

/// Needs `reports_ready`.
pub async fn ready_after(node: Node, millis: u64) {
    let _run = Run::begin(node);
    Timer::after_millis(millis).await;
    node.set_ready();
    node.wait_shutdown().await;
}

pub async fn deaf(node: Node) {
    let _run = Run::begin(node);
    std::future::pending::<()>().await;
}

pub async fn run_once(node: Node) {
    let _run = Run::begin(node);
}

pub async fn finishes_after(node: Node, millis: u64) {
    let _run = Run::begin(node);
    node.until_shutdown(Timer::after_millis(millis)).await;
}

pub async fn fails_after(node: Node, lifetimes: &[u64]) -> Result<(), u8> {
    Run::begin(node).live(lifetimes).await
}

pub async fn always_fails_after(node: Node, millis: u64) -> Result<(), u8> {
    Run::begin(node).fail_after(millis).await
}

pub async fn fails_at_once(node: Node) -> Result<(), u8> {
    let _run = Run::begin(node);
    Err(BROKEN)
}

pub async fn pausing(node: Node) {
    let _run = Run::begin(node);
    loop {
        node.wait_shutdown().await;
        mark('|', node);
        node.ack_dropped();
        node.wait_resume().await;
        mark('>', node);
    }
}

/// Serves with one resource of any kind.
pub async fn hold<T>(node: Node, _resource: T) {
    serve(node).await;
}

/// Provides the index of its run after `boot_millis`, and then lives as [`Run::live`] says.
pub async fn provider(
    node: Node,
    slot: &ResourceSlot<usize>,
    boot_millis: u64,
    lifetimes: &[u64],
) -> Result<(), u8> {
    let run = Run::begin(node);
    Timer::after_millis(boot_millis).await;
    slot.provide(run.index);
    run.live(lifetimes).await
}

pub async fn consumer(node: Node, handle: usize) {
    let _run = Run::begin(node);
    consume_number(node, handle as u32).await;
}

/// Notes the shared number that it got, and nothing else.
pub async fn consume_number(node: Node, number: u32) {
    note(format_args!("{} got {number}", node.name));
    node.wait_shutdown().await;
}

/// Every run but the first fails before it is up.
pub async fn starts_only_once(node: Node) -> Result<(), u8> {
    let run = Run::begin(node);
    match run.index {
        0 => run.live(&[]).await,
        _ => Err(BROKEN),
    }
}

/// Acknowledges unasked, and returns after `millis`.
pub async fn bows_out(node: Node, millis: u64) {
    let _run = Run::begin(node);
    node.ack_dropped();
    Timer::after_millis(millis).await;
}
