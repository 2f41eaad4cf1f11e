//! The console and the exit code, through semihosting. Both need an emulator or a debugger.

use core::fmt::{self, Write};
use core::panic::PanicInfo;

use cortex_m_semihosting::{nr, syscall};

const EXIT_EXTENDED: usize = 0x20;
const APPLICATION_EXIT: u32 = 0x2_0026;

/// Prints a line on the host's console.
#[macro_export]
macro_rules! println {
    ($($argument:tt)*) => {
        $crate::host::print_line(format_args!($($argument)*))
    };
}

/// Defines the panic handler of a test, which prints the panic and exits with code 1.
#[macro_export]
macro_rules! fail_on_panic {
    () => {
        #[panic_handler]
        fn panic(info: &core::panic::PanicInfo) -> ! {
            $crate::host::fail(info)
        }
    };
}

/// Writes one byte to the console, without linking `core::fmt`.
pub fn write_byte(byte: u8) {
    // SAFETY: the call reads one byte at the address.
    unsafe { syscall(nr::WRITEC, &byte) };
}

struct Console;

impl Write for Console {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        text.bytes().for_each(write_byte);
        Ok(())
    }
}

/// Prints a line that no other core or interrupt can cut into. See [`println!`].
pub fn print_line(line: fmt::Arguments) {
    // The console cannot fail, and a `Display` that does has printed what it could.
    let _ = critical_section::with(|_| writeln!(Console, "{line}"));
}

/// Ends the emulator with `code` as its exit code.
pub fn exit(code: u32) -> ! {
    loop {
        // SAFETY: the call reads two words at the address.
        unsafe { syscall(EXIT_EXTENDED, &[APPLICATION_EXIT, code]) };
    }
}

/// Ends a test that has passed. `cargo xtask qemu` wants the word as well as the exit code, because
/// QEMU also exits with 0 when it is told to quit.
pub fn pass() -> ! {
    println!("PASS");
    exit(0)
}

/// Ends a test that has panicked.
pub fn fail(info: &PanicInfo) -> ! {
    println!("{info}");
    exit(1)
}
