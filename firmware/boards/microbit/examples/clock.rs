//! The time driver keeps time.
#![no_std]
#![no_main]

use embassy_executor::Spawner;

board_common::fail_on_panic!();

const NANOS_PER_INSTRUCTION: u64 = 64;

#[embassy_executor::main]
async fn main(_spawner: Spawner) {
    board_microbit::init();
    test_support::check_time_driver(NANOS_PER_INSTRUCTION).await;
    board_common::host::pass();
}
