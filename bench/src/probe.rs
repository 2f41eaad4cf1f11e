//! Times windows, and checks that the workers did in each what the script expects.
//!
//! Every contender, the hand-spawned one too, links the same probe and makes the same calls to it.
//! Nothing is inlined and nothing uses `core::fmt`, so its size cancels and hides nobody's cost.

use core::cell::Cell;
use core::future::poll_fn;
use core::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use core::task::{Context, Poll};

use board_common::host;
use board_mps2_an385::{cycles, cycles_have_not_wrapped};
use critical_section::Mutex;
use embassy_sync::waitqueue::AtomicWaker;

const EXIT_TOO_MUCH_WORK: u32 = 2;
const EXIT_TOO_LITTLE_WORK: u32 = 3;
const EXIT_COUNTER_WRAPPED: u32 = 4;

/// How often a window may put the core to sleep. Its workers have stalled if it takes more.
const MOST_SLEEPS: u32 = 2_000;

static STARTS: Word = Word::new();
static STOPS: Word = Word::new();
static EXPECTED_STARTS: Word = Word::new();
static EXPECTED_STOPS: Word = Word::new();

static OPENED_AT: Word = Word::new();
static CLOSED_AT: Word = Word::new();
static ASLEEP: Word = Word::new();
static SLEEPS: Word = Word::new();
/// The time of the last start, with sleep taken out.
static LAST_START_AT: Word = Word::new();

/// Whether the script's calls have returned, so that it waits only for the workers.
static CLOSING: AtomicBool = AtomicBool::new(false);
static NAME: Mutex<Cell<&str>> = Mutex::new(Cell::new(""));
static SCRIPT: AtomicWaker = AtomicWaker::new();

/// A variable that only thread mode uses.
pub struct Word(AtomicU32);

impl Word {
    pub const fn new() -> Self {
        Self(AtomicU32::new(0))
    }

    pub fn get(&self) -> u32 {
        self.0.load(Relaxed)
    }

    pub fn set(&self, value: u32) {
        self.0.store(value, Relaxed);
    }

    pub fn add(&self, value: u32) {
        self.set(self.get().wrapping_add(value));
    }
}

/// One run of a worker: counted as a start when it is made, and as a stop when it is dropped.
pub struct Run(());

impl Run {
    /// The number makes each instance of a generic worker distinct code, as real workers are.
    #[inline(never)]
    pub fn begin(worker: usize) -> Self {
        LAST_START_AT.set(cycles().wrapping_sub(ASLEEP.get()));
        core::hint::black_box(worker);
        STARTS.add(1);
        Self(())
    }
}

impl Drop for Run {
    #[inline(never)]
    fn drop(&mut self) {
        STOPS.add(1);
    }
}

/// Opens a window in which exactly `starts` workers must begin and `stops` must end.
#[inline(never)]
#[unsafe(export_name = "probe_open")]
pub fn open(starts: usize, stops: usize) {
    check(STARTS.get() == 0 && STOPS.get() == 0, EXIT_TOO_MUCH_WORK);
    // Tasks spawned by hand start at boot, which is the first window, and never stop.
    let inert = cfg!(feature = "by-hand") && CLOSED_AT.get() != 0;
    EXPECTED_STARTS.set(if inert { 0 } else { starts as u32 });
    EXPECTED_STOPS.set(if inert { 0 } else { stops as u32 });
    ASLEEP.set(0);
    SLEEPS.set(0);
    let now = cycles();
    OPENED_AT.set(now);
    LAST_START_AT.set(now);
}

/// Waits until the workers have done what was expected and the executor is idle. Then prints
/// `name`, and the cycles in all, awake, and awake until the last start.
pub fn close(name: &'static str) -> impl Future<Output = ()> {
    begin_closing(name);
    poll_fn(poll_closed)
}

#[inline(never)]
fn begin_closing(name: &'static str) {
    critical_section::with(|cs| NAME.borrow(cs).set(name));
    CLOSING.store(true, Relaxed);
}

#[inline(never)]
fn poll_closed(context: &mut Context) -> Poll<()> {
    if CLOSING.load(Relaxed) {
        SCRIPT.register(context.waker());
        return Poll::Pending;
    }
    Poll::Ready(())
}

/// Closes the window if its work is done, and otherwise sleeps. Interrupts must be masked, so that
/// the handler that ends the sleep counts as time awake.
#[inline(never)]
pub fn on_idle() {
    let now = cycles();
    let (starts, stops) = (STARTS.get(), STOPS.get());
    if CLOSING.load(Relaxed) && starts >= EXPECTED_STARTS.get() && stops >= EXPECTED_STOPS.get() {
        return report(now);
    }
    let fell_asleep_at = cycles();
    cortex_m::asm::wfi();
    ASLEEP.add(cycles().wrapping_sub(fell_asleep_at));
    SLEEPS.add(1);
    check(SLEEPS.get() < MOST_SLEEPS, EXIT_TOO_LITTLE_WORK);
}

#[inline(never)]
#[unsafe(export_name = "probe_report")]
fn report(closed_at: u32) {
    let exact = STARTS.get() == EXPECTED_STARTS.get() && STOPS.get() == EXPECTED_STOPS.get();
    check(exact, EXIT_TOO_MUCH_WORK);
    check(cycles_have_not_wrapped(), EXIT_COUNTER_WRAPPED);
    STARTS.set(0);
    STOPS.set(0);
    CLOSED_AT.set(closed_at);

    let elapsed = closed_at.wrapping_sub(OPENED_AT.get());
    print(critical_section::with(|cs| NAME.borrow(cs).get()));
    print_hex(elapsed);
    print_hex(elapsed.wrapping_sub(ASLEEP.get()));
    print_hex(LAST_START_AT.get().wrapping_sub(OPENED_AT.get()));
    host::write_byte(b'\n');

    CLOSING.store(false, Relaxed);
    SCRIPT.wake();
}

/// Prints a number that is no window.
#[inline(never)]
pub fn note(name: &str, value: u32) {
    print(name);
    print_hex(value);
    host::write_byte(b'\n');
}

/// The cycles that `call` takes, those of a call that does nothing included.
#[inline(never)]
pub fn stopwatch(call: &dyn Fn()) -> u32 {
    let call = core::hint::black_box(call);
    let before = cycles();
    call();
    cycles().wrapping_sub(before)
}

/// Prints what was measured over the whole script, and ends it.
#[inline(never)]
pub fn finish() -> ! {
    note("stack", crate::stack::high_water_mark());
    #[cfg(feature = "timed-sections")]
    crate::sections::report();
    host::exit(0)
}

#[inline(never)]
fn print(text: &str) {
    text.bytes().for_each(host::write_byte);
}

#[inline(never)]
fn print_hex(value: u32) {
    host::write_byte(b' ');
    for digit in (0..8).rev() {
        host::write_byte(b"0123456789abcdef"[(value >> (4 * digit)) as usize & 0xF]);
    }
}

fn check(holds: bool, exit_code: u32) {
    if !holds {
        host::exit(exit_code);
    }
}
