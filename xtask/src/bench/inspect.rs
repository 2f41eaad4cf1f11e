//! Shows where a firmware's bytes and instructions go.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::Path;

use addr2line::Loader;
use anyhow::{Context, Result, anyhow, ensure};

use super::case::{self, MACHINE, Measurement};
use super::elf::{self, Size, Symbol};

const LINES_SHOWN: usize = 30;
/// From here up, a return address on Cortex-M means the end of a handler.
const EXCEPTION_RETURN: u32 = 0xFFFF_FF00;

/// How often each address was executed.
type Hits = BTreeMap<u64, u64>;

pub fn print_symbols(measurement: &Measurement) -> Result<()> {
    let symbols = elf::symbols(&measurement.elf)?;
    let print = |memory: &str, bytes: fn(Size) -> u64| {
        let total = bytes(measurement.size);
        let named: u64 = symbols.iter().map(|symbol| bytes(symbol.size)).sum();
        let sizes = symbols
            .iter()
            .map(|symbol| (without_numbers(&symbol.name), bytes(symbol.size)))
            .chain([(
                "(constants and padding)".to_owned(),
                total.saturating_sub(named),
            )]);
        print_largest(
            &format!("{memory}: {total} B, the baseline included"),
            sizes,
        );
    };
    print("flash", |size| size.flash);
    print("RAM", |size| size.ram);
    if let Ok(address) = measurement.output.note("longest-section-end") {
        let place = match address {
            EXCEPTION_RETURN.. => "an interrupt handler",
            _ => symbol_at(&symbols, address.into()),
        };
        println!("\nThe longest critical section ends at {address:#x}, in {place}.");
    }
    Ok(())
}

pub fn print_profile(measurement: &Measurement) -> Result<()> {
    let elf = &measurement.elf;
    let symbols = elf::symbols(elf)?;
    let debug_info = Loader::new(elf).map_err(|error| anyhow!("{error}"))?;
    let traces = trace_windows(elf, &symbols)?;
    ensure!(
        traces.len() == measurement.output.windows.len(),
        "QEMU's log does not show every window"
    );
    for (window, hits) in measurement.output.windows.iter().zip(traces) {
        let traced: u64 = hits.values().sum();
        let title = format!(
            "{}: {} instructions timed, {traced} traced with the probe's entry and exit",
            window.name, window.instructions
        );
        let by_symbol = hits
            .iter()
            .map(|(&address, &count)| (without_numbers(symbol_at(&symbols, address)), count));
        print_largest(&format!("{title}; by symbol"), by_symbol);
        let by_source = hits.iter().map(|(&address, &count)| {
            let function = inlined_function(&debug_info, address);
            let name = function.as_deref().unwrap_or(symbol_at(&symbols, address));
            (without_numbers(name), count)
        });
        print_largest(&format!("{}: by inlined function", window.name), by_source);
    }
    Ok(())
}

/// Runs the firmware one instruction at a time, and returns the hits in each window.
fn trace_windows(elf: &Path, symbols: &[Symbol]) -> Result<Vec<Hits>> {
    let address_of = |name: &str| -> Result<u64> {
        let symbol = symbols.iter().find(|symbol| symbol.name == name);
        Ok(symbol.with_context(|| format!("no symbol {name}"))?.address)
    };
    let (open, report) = (address_of("probe_open")?, address_of("probe_report")?);

    let log = elf.with_extension("log");
    let mut qemu = MACHINE.in_virtual_time(elf);
    qemu.args(crate::emulator::single_step_arguments()?);
    case::run(qemu.args(["-d", "exec,nochain", "-D"]).arg(&log))?;

    let mut windows: Vec<Hits> = Vec::new();
    let mut current: Option<Hits> = None;
    let mut previous: Option<u64> = None;
    for line in BufReader::new(File::open(&log)?).lines() {
        let Some(address) = traced_address(&line?) else {
            continue;
        };
        // QEMU logs an instruction again when it restarts it, as it does to access a device.
        if previous.replace(address) == Some(address) {
            continue;
        }
        if address == open {
            current = Some(Hits::new());
        } else if address == report {
            windows.extend(current.take());
        }
        if let Some(hits) = &mut current {
            *hits.entry(address).or_default() += 1;
        }
    }
    fs::remove_file(log)?;
    Ok(windows)
}

/// The program counter in a line such as `Trace 0: 0x7f00 [00800400/000004a2/00000110/ff020201]`.
fn traced_address(line: &str) -> Option<u64> {
    let address = line.strip_prefix("Trace ")?.split('/').nth(1)?;
    u64::from_str_radix(address, 16).ok()
}

fn symbol_at(symbols: &[Symbol], address: u64) -> &str {
    let after = symbols.partition_point(|symbol| symbol.address <= address);
    symbols[..after].last().map_or("?", |symbol| &symbol.name)
}

/// The innermost function at `address` that is more than a primitive of `core` or of the processor.
fn inlined_function(debug_info: &Loader, address: u64) -> Option<String> {
    let mut frames = debug_info.find_frames(address).ok()?;
    while let Some(frame) = frames.next().ok()? {
        let file = frame.location.and_then(|location| location.file);
        let primitive = ["/library/core/", "/cortex-m-0"]
            .iter()
            .any(|directory| file.is_some_and(|file| file.contains(directory)));
        if !primitive {
            return Some(frame.function?.demangle().ok()?.into_owned());
        }
    }
    None
}

/// Gives one name to the items that are generated for each node.
fn without_numbers(name: &str) -> String {
    let mut merged = String::new();
    for character in name.chars() {
        let numbers_a_node = merged.ends_with(['N', 'n', '_', '.']);
        match character {
            '0'..='9' if merged.ends_with('#') => {}
            '0'..='9' if numbers_a_node => merged.push('#'),
            _ => merged.push(character),
        }
    }
    merged
}

fn print_largest(title: &str, amounts: impl Iterator<Item = (String, u64)>) {
    let mut totals: BTreeMap<String, u64> = BTreeMap::new();
    for (name, amount) in amounts.filter(|(_, amount)| *amount > 0) {
        *totals.entry(name).or_default() += amount;
    }
    let mut totals: Vec<(String, u64)> = totals.into_iter().collect();
    totals.sort_by_key(|(_, amount)| std::cmp::Reverse(*amount));
    println!("\n{title}\n\n```text");
    for (name, amount) in totals.iter().take(LINES_SHOWN) {
        println!("{amount:>8}  {name}");
    }
    if let Some(rest @ [_, ..]) = totals.get(LINES_SHOWN..) {
        let amount: u64 = rest.iter().map(|(_, amount)| amount).sum();
        println!("{amount:>8}  ({} more)", rest.len());
    }
    println!("```");
}
