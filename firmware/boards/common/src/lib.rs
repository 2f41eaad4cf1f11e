//! What the emulated Cortex-M boards share: a time driver, a console and a way to exit.
#![no_std]

pub mod clock;
pub mod cmsdk;
pub mod host;
mod register;

pub use register::Register;

/// An external interrupt, by its number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Irq(pub u16);

// SAFETY: a value always gives the same number.
unsafe impl cortex_m::interrupt::InterruptNumber for Irq {
    fn number(self) -> u16 {
        self.0
    }
}
