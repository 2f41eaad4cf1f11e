//! Tells the cores apart, and starts core 1.

use core::cell::Cell;
use core::mem::MaybeUninit;

use board_common::Register;
use critical_section::Mutex;
use static_cell::StaticCell;

/// The number of cores.
pub const COUNT: usize = 2;

const STACK_BYTES: usize = 64 * 1024;
const FLOATING_POINT_ACCESS: u32 = 0xF << 20;

// SAFETY: registers of the SSE-200.
const CORE_ID: Register = unsafe { Register::at(0x5001_F000) };
const CORE_1_BOOT_TABLE: Register = unsafe { Register::at(0x5002_1114) };
const CORES_WAITING: Register = unsafe { Register::at(0x5002_1118) };
// SAFETY: registers of each Cortex-M33.
const VECTOR_TABLE: Register = unsafe { Register::at(0xE000_ED08) };
const COPROCESSOR_ACCESS: Register = unsafe { Register::at(0xE000_ED88) };

/// The two words of a vector table that a core reads when it leaves reset.
#[repr(C, align(128))]
struct BootTable {
    stack_top: usize,
    entry: extern "C" fn() -> !,
}

#[derive(Clone, Copy)]
struct Handover {
    vector_table: u32,
    main: fn() -> !,
}

static HANDOVER: Mutex<Cell<Option<Handover>>> = Mutex::new(Cell::new(None));

/// The core that calls it: 0 or 1.
pub fn id() -> usize {
    CORE_ID.read() as usize
}

/// Runs `main` on core 1, with a stack of 64 KiB. Panics if called twice.
pub fn start_second(main: fn() -> !) {
    static STACK: StaticCell<[u64; STACK_BYTES / 8]> = StaticCell::new();
    static BOOT_TABLE: StaticCell<BootTable> = StaticCell::new();

    let stack: &mut MaybeUninit<_> = STACK.try_uninit().expect("core 1 is already running");
    let table: &BootTable = BOOT_TABLE.init(BootTable {
        stack_top: stack.as_mut_ptr() as usize + STACK_BYTES,
        entry: enter_second,
    });
    let vector_table = VECTOR_TABLE.read();
    critical_section::with(|cs| {
        HANDOVER
            .borrow(cs)
            .set(Some(Handover { vector_table, main }))
    });
    cortex_m::asm::dsb();
    CORE_1_BOOT_TABLE.write(core::ptr::from_ref(table) as u32);
    CORES_WAITING.write(0);
}

extern "C" fn enter_second() -> ! {
    COPROCESSOR_ACCESS.write(FLOATING_POINT_ACCESS);
    cortex_m::asm::isb();
    let handover = critical_section::with(|cs| HANDOVER.borrow(cs).get());
    let handover = handover.expect("core 0 sets it before it starts core 1");
    VECTOR_TABLE.write(handover.vector_table);
    crate::executor::listen_to_doorbell();
    (handover.main)()
}
