//! The build script of the application and of both bootloaders: writes `memory.x` from the layout.

use std::ops::Range;
use std::path::Path;
use std::{env, fs};

#[expect(dead_code, reason = "linking needs only part of the layout")]
#[path = "format/src/layout.rs"]
mod layout;

const KIB: u32 = 1024;
/// A bootloader keeps to the top of RAM, where the application has its stack, so that it does not
/// overwrite the crash record.
const BOOTLOADER_RAM_BYTES: u32 = 32 * KIB;

const AN521_BOOT_MEMORY: u32 = 0x1000_0000;
const AN521_FLASH: u32 = 0x8000_0000;
const AN521_RAM: Range<u32> = 0x3800_0000..0x3800_0000 + 512 * KIB;
const RP2350_FLASH: u32 = 0x1000_0000;
const RP2350_RAM: Range<u32> = 0x2000_0000..0x2000_0000 + 512 * KIB;

/// The RP2350's boot ROM looks for this block in the first 4 KiB of flash.
const RP2350_SECTIONS: &str = "
SECTIONS { .start_block : ALIGN(4) { KEEP(*(.start_block)); } > FLASH } INSERT AFTER .vector_table;
_stext = ALIGN(ADDR(.start_block) + SIZEOF(.start_block), 8);
";

fn main() {
    println!("cargo::rerun-if-changed=../link.rs");
    let package = env::var("CARGO_PKG_NAME").expect("Cargo sets it");
    let has_feature = |name: &str| env::var_os(format!("CARGO_FEATURE_{name}")).is_some();
    let script = match package.as_str() {
        "gateway-boot-an521" => memory(AN521_BOOT_MEMORY, layout::BOOTLOADER, top(AN521_RAM)),
        "gateway-boot-rp2350" => {
            memory(RP2350_FLASH, layout::BOOTLOADER, top(RP2350_RAM)) + RP2350_SECTIONS
        }
        _ if has_feature("AN521") => memory(AN521_FLASH, layout::CODE, AN521_RAM),
        _ if has_feature("RP2350") => {
            memory(RP2350_FLASH, layout::CODE, RP2350_RAM) + RP2350_SECTIONS
        }
        _ => return,
    };
    let directory = env::var("OUT_DIR").expect("Cargo sets it");
    fs::write(Path::new(&directory).join("memory.x"), script).expect("OUT_DIR is writable");
    println!("cargo::rustc-link-search={directory}");
    // Otherwise the linker may load the ELF file's own headers where the image's header belongs.
    println!("cargo::rustc-link-arg=--nmagic");
}

fn top(ram: Range<u32>) -> Range<u32> {
    ram.end - BOOTLOADER_RAM_BYTES..ram.end
}

fn memory(flash_base: u32, partition: Range<u32>, ram: Range<u32>) -> String {
    format!(
        "MEMORY {{\n  FLASH : ORIGIN = {:#x}, LENGTH = {}\n  RAM : ORIGIN = {:#x}, LENGTH = {}\n}}\n",
        flash_base + partition.start,
        partition.len(),
        ram.start,
        ram.len()
    )
}
