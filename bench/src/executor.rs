//! A thread executor that tells the probe when it has run out of work.

use core::ptr;
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};

use embassy_executor::{Spawner, raw};
use static_cell::StaticCell;

use crate::probe;

static PENDED: AtomicBool = AtomicBool::new(false);

#[unsafe(export_name = "__pender")]
fn pend(_context: *mut ()) {
    PENDED.store(true, Relaxed);
}

pub fn run(init: impl FnOnce(Spawner)) -> ! {
    static EXECUTOR: StaticCell<raw::Executor> = StaticCell::new();
    let executor: &'static raw::Executor = EXECUTOR.init(raw::Executor::new(ptr::null_mut()));
    init(executor.spawner());
    loop {
        PENDED.store(false, Relaxed);
        // SAFETY: this is the only call, and it is not re-entered.
        unsafe { executor.poll() };
        cortex_m::interrupt::free(|_| {
            if !PENDED.load(Relaxed) {
                probe::on_idle();
            }
        });
    }
}
