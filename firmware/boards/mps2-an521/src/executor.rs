//! A thread executor and an interrupt tier for each core.
//!
//! embassy's own do not serve here. QEMU does not sleep on WFE, which would hide a lost wake-up, and
//! waking an `InterruptExecutor` from the other core pends its interrupt on the wrong core.

use core::ptr;
use core::sync::atomic::Ordering::SeqCst;
use core::sync::atomic::{AtomicBool, AtomicPtr};

use board_common::{Irq, Register};
use cortex_m::peripheral::NVIC;
use embassy_executor::{SendSpawner, Spawner, raw};
use static_cell::StaticCell;

use crate::cores;
use crate::interrupt::{self, Priority};

const DOORBELL_IRQ: Irq = Irq(6);
/// No device uses it.
const TIER_IRQ: Irq = Irq(20);

const DOORBELL_SET: usize = 0x4;
const DOORBELL_CLEAR: usize = 0x8;

static THREADS: [Seat; cores::COUNT] = [Seat::new(0, false), Seat::new(1, false)];
static TIERS: [Seat; cores::COUNT] = [Seat::new(0, true), Seat::new(1, true)];

/// The place of one executor. Its address is the executor's pender context.
struct Seat {
    core: usize,
    is_tier: bool,
    has_work: AtomicBool,
    executor: AtomicPtr<raw::Executor>,
}

impl Seat {
    const fn new(core: usize, is_tier: bool) -> Self {
        Self {
            core,
            is_tier,
            has_work: AtomicBool::new(false),
            executor: AtomicPtr::new(ptr::null_mut()),
        }
    }

    fn occupy(&'static self) -> &'static raw::Executor {
        static STORAGE: [[StaticCell<raw::Executor>; 2]; cores::COUNT] =
            [const { [const { StaticCell::new() }; 2] }; cores::COUNT];
        let executor: &'static raw::Executor = STORAGE[self.core][usize::from(self.is_tier)]
            .try_init(raw::Executor::new(ptr::from_ref(self).cast_mut().cast()))
            .expect("a core has one thread executor and one tier");
        self.executor
            .store(ptr::from_ref(executor).cast_mut(), SeqCst);
        executor
    }

    /// # Safety
    ///
    /// The seat is occupied, and the caller is its core, at its priority, and not inside this call.
    unsafe fn poll(&self) {
        self.has_work.store(false, SeqCst);
        // SAFETY: promised by the caller.
        unsafe { (*self.executor.load(SeqCst)).poll() };
    }
}

/// Runs the calling core's thread executor, which sleeps when idle.
pub fn run_thread(init: impl FnOnce(Spawner)) -> ! {
    let seat = &THREADS[cores::id()];
    init(seat.occupy().spawner());
    loop {
        // SAFETY: `occupy` succeeds once, so this loop is the only caller.
        unsafe { seat.poll() };
        // WFI ends on an interrupt even if it is masked, so none is lost after the check.
        cortex_m::interrupt::free(|_| {
            if !seat.has_work.load(SeqCst) {
                cortex_m::asm::wfi();
            }
        });
    }
}

/// Starts the calling core's interrupt tier.
pub fn start_tier() -> SendSpawner {
    let executor = TIERS[cores::id()].occupy();
    // SAFETY: a core enables the interrupt only after occupying its seat, and it cannot preempt itself.
    interrupt::attach(TIER_IRQ, Priority::Tier, || unsafe {
        TIERS[cores::id()].poll()
    });
    executor.spawner().make_send()
}

pub(crate) fn listen_to_doorbell() {
    interrupt::attach(DOORBELL_IRQ, Priority::Device, || {
        // The interrupt itself has woken the thread executor.
        let core = cores::id();
        doorbell(core, DOORBELL_CLEAR).write(1);
        if TIERS[core].has_work.load(SeqCst) {
            NVIC::pend(TIER_IRQ);
        }
    });
}

fn doorbell(core: usize, offset: usize) -> Register {
    // SAFETY: MHU0 of the SSE-200.
    unsafe { Register::at(0x5000_3000 + 0x10 * core + offset) }
}

#[unsafe(export_name = "__pender")]
fn pend(context: *mut ()) {
    // SAFETY: every executor of the program is made by `Seat::occupy`.
    let seat = unsafe { &*context.cast::<Seat>() };
    seat.has_work.store(true, SeqCst);
    if seat.core != cores::id() {
        doorbell(seat.core, DOORBELL_SET).write(1);
    } else if seat.is_tier {
        NVIC::pend(TIER_IRQ);
    }
}
