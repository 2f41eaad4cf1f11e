//! The interrupts that programs use, named as a peripheral access crate would name them.

/// An interrupt of the nRF51. Define its handler with `#[interrupt]`.
#[derive(Clone, Copy)]
pub enum Interrupt {
    /// The time driver's.
    TIMER0 = 8,
    /// Raised only by software.
    SWI0 = 20,
    /// Raised only by software.
    SWI1 = 21,
}

// SAFETY: a value always gives the same number.
unsafe impl cortex_m::interrupt::InterruptNumber for Interrupt {
    fn number(self) -> u16 {
        self as u16
    }
}

unsafe extern "C" {
    fn DefaultHandler();
    fn TIMER0();
    fn SWI0();
    fn SWI1();
}

#[unsafe(link_section = ".vector_table.interrupts")]
#[unsafe(no_mangle)]
static __INTERRUPTS: [unsafe extern "C" fn(); 32] = {
    let mut vectors = [DefaultHandler as unsafe extern "C" fn(); 32];
    vectors[Interrupt::TIMER0 as usize] = TIMER0;
    vectors[Interrupt::SWI0 as usize] = SWI0;
    vectors[Interrupt::SWI1 as usize] = SWI1;
    vectors
};
