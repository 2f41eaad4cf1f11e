//! Workers that behave in known ways.
#![no_std]

use core::hint::black_box;

use chancery::TaskNode;
use embassy_time::{Duration, Timer, block_for};

board_common::fail_on_panic!();

/// Waits, holding a buffer of this size.
pub async fn idle<const BYTES: usize>(node: &'static TaskNode) {
    let mut buffer = [0u8; BYTES];
    black_box(&mut buffer);
    node.wait_shutdown().await;
    black_box(&mut buffer);
}

/// Spins for `percent` of every 100 ms.
pub async fn busy(node: &'static TaskNode, percent: u64) {
    while node
        .until_shutdown(Timer::after_millis(100 - percent))
        .await
        .is_some()
    {
        block_for(Duration::from_millis(percent));
    }
}

/// Fails at once.
pub async fn broken(_: &'static TaskNode) -> Result<(), u8> {
    Err(7)
}
