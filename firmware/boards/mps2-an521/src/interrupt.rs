//! Attaches handlers to interrupts. The cores share the handlers, but each enables its own.

use core::ptr;
use core::sync::atomic::AtomicPtr;
use core::sync::atomic::Ordering::{Acquire, Release};

use board_common::Irq;
use cortex_m::peripheral::scb::VectActive;
use cortex_m::peripheral::{NVIC, SCB};
use cortex_m_rt::{ExceptionFrame, exception};

const IRQ_COUNT: usize = 124;

static HANDLERS: [Handler; IRQ_COUNT] = [const { Handler::none() }; IRQ_COUNT];

/// How urgent an interrupt is. Both levels preempt thread mode.
#[derive(Clone, Copy)]
pub enum Priority {
    /// Preempts a tier.
    Device = 0x40,
    /// The level of an interrupt tier.
    Tier = 0x80,
}

/// A function to call from an interrupt. It takes no lock, so it serves the NMI too.
pub(crate) struct Handler(AtomicPtr<()>);

impl Handler {
    pub(crate) const fn none() -> Self {
        Self(AtomicPtr::new(ptr::null_mut()))
    }

    pub(crate) fn set(&self, handler: fn()) {
        self.0.store(handler as *mut (), Release);
    }

    pub(crate) fn get(&self) -> Option<fn()> {
        // SAFETY: the pointer is null, which is `None`, or came from a `fn()`.
        unsafe { core::mem::transmute::<*mut (), Option<fn()>>(self.0.load(Acquire)) }
    }
}

/// Makes `irq` run `handler` on the calling core.
pub fn attach(irq: Irq, priority: Priority, handler: fn()) {
    HANDLERS[usize::from(irq.0)].set(handler);
    // SAFETY: no critical section here relies on priorities, or on masking a single interrupt.
    unsafe {
        cortex_m::Peripherals::steal()
            .NVIC
            .set_priority(irq, priority as u8);
        NVIC::unmask(irq);
    }
}

/// Whether the caller runs in an interrupt, as the tasks of a tier do.
pub fn is_active() -> bool {
    SCB::vect_active() != VectActive::ThreadMode
}

#[exception]
unsafe fn DefaultHandler(number: i16) {
    let handler = usize::try_from(number)
        .ok()
        .and_then(|irq| HANDLERS.get(irq)?.get());
    handler.unwrap_or_else(|| panic!("interrupt {number} has no handler"))();
}

#[exception]
unsafe fn HardFault(frame: &ExceptionFrame) -> ! {
    panic!(
        "hard fault on core {} at {:#x}",
        crate::cores::id(),
        frame.pc()
    )
}
