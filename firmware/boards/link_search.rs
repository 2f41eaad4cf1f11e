//! The build script of every board: lets the linker find the board's `link/memory.x`.

use std::env;

fn main() {
    // Firmware that lives behind a bootloader turns the feature off and brings its own layout.
    if env::var_os("CARGO_FEATURE_MEMORY_X").is_some() {
        let board = env::var("CARGO_MANIFEST_DIR").expect("Cargo sets the manifest directory");
        println!("cargo::rustc-link-search={board}/link");
    }
    println!("cargo::rerun-if-changed=link");
}
