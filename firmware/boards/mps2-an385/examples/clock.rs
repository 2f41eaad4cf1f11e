//! The time driver keeps time, and the cycle count gives the exact number of instructions.
#![no_std]
#![no_main]

use board_mps2_an385::cycles;
use embassy_executor::Spawner;
use test_support::{check_time_driver, execute_instructions};

board_common::fail_on_panic!();

const NANOS_PER_INSTRUCTION: u32 = 128;
const NANOS_PER_CYCLE: u32 = 40;

#[inline(never)]
fn measure(instructions: u32) -> u32 {
    let began = cycles();
    execute_instructions(instructions);
    let nanos = cycles().wrapping_sub(began) * NANOS_PER_CYCLE;
    (nanos + NANOS_PER_INSTRUCTION / 2) / NANOS_PER_INSTRUCTION
}

#[embassy_executor::main]
async fn main(_spawner: Spawner) {
    board_mps2_an385::init();
    let shortest = measure(2);
    for more in (2..100).step_by(2).chain([1_000_000]) {
        assert_eq!(measure(2 + more) - shortest, more);
    }
    check_time_driver(NANOS_PER_INSTRUCTION.into()).await;
    board_common::host::pass();
}
