//! Reads sizes and symbols from a firmware's ELF file.

use std::fs;
use std::path::Path;

use anyhow::Result;
use object::elf::{SHF_ALLOC, SHF_WRITE};
use object::{Object, ObjectSection, ObjectSymbol, SectionFlags, SectionKind};

/// Bytes of static memory. Initialised variables count in both.
#[derive(Clone, Copy, Debug, Default)]
pub struct Size {
    pub flash: u64,
    pub ram: u64,
}

impl Size {
    pub fn of(elf: &Path) -> Result<Self> {
        let bytes = fs::read(elf)?;
        let mut total = Self::default();
        for section in object::File::parse(&*bytes)?.sections() {
            let size = Self::within(&section, section.size());
            total.flash += size.flash;
            total.ram += size.ram;
        }
        Ok(total)
    }

    /// What `bytes` of `section` take.
    fn within(section: &object::Section, bytes: u64) -> Self {
        let has = |flag: u32| match section.flags() {
            SectionFlags::Elf { sh_flags } => sh_flags & u64::from(flag) != 0,
            _ => false,
        };
        let stored = section.kind() != SectionKind::UninitializedData;
        Self {
            flash: if has(SHF_ALLOC) && stored { bytes } else { 0 },
            ram: if has(SHF_ALLOC) && has(SHF_WRITE) {
                bytes
            } else {
                0
            },
        }
    }
}

pub struct Symbol {
    /// Demangled, with no hash: the instances of a generic function have one name.
    pub name: String,
    pub address: u64,
    pub size: Size,
}

/// The symbols that take memory, by address.
pub fn symbols(elf: &Path) -> Result<Vec<Symbol>> {
    let bytes = fs::read(elf)?;
    let file = object::File::parse(&*bytes)?;
    let mut symbols = Vec::new();
    for symbol in file.symbols().filter(|symbol| symbol.size() > 0) {
        let Some(section) = symbol.section_index() else {
            continue;
        };
        let thumb_bit = u64::from(symbol.kind() == object::SymbolKind::Text);
        symbols.push(Symbol {
            name: format!("{:#}", rustc_demangle::demangle(symbol.name()?)),
            address: symbol.address() & !thumb_bit,
            size: Size::within(&file.section_by_index(section)?, symbol.size()),
        });
    }
    symbols.sort_by_key(|symbol| symbol.address);
    // Merged functions are several names for the same bytes.
    symbols.dedup_by_key(|symbol| symbol.address);
    Ok(symbols)
}
