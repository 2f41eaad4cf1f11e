//! Linked with no linker script, and never run: it has no stack, no clock and no interrupts.
#![no_std]
#![no_main]

use core::hint::black_box;
use core::panic::PanicInfo;
use core::task::Waker;

use critical_section::RawRestoreState;
use embassy_executor::Spawner;

struct NoHardware;

critical_section::set_impl!(NoHardware);
embassy_time_driver::time_driver_impl!(static CLOCK: NoHardware = NoHardware);

// SAFETY: nothing runs concurrently, as nothing runs.
unsafe impl critical_section::Impl for NoHardware {
    unsafe fn acquire() -> RawRestoreState {}
    unsafe fn release(_: RawRestoreState) {}
}

impl embassy_time_driver::Driver for NoHardware {
    fn now(&self) -> u64 {
        0
    }

    fn schedule_wake(&self, _: u64, _: &Waker) {}
}

#[unsafe(no_mangle)]
fn __pender(_: *mut ()) {}

#[unsafe(no_mangle)]
extern "C" fn _start() {
    black_box::<fn(Spawner)>(tests_riscv32imc::start);
}

#[panic_handler]
fn panic(_: &PanicInfo) -> ! {
    loop {
        core::hint::spin_loop();
    }
}
