//! Turns linked firmware into what goes in flash.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use gateway_format::identity::Identity;
use gateway_format::image::Header;
use gateway_format::layout::{ACTIVE, BOOTLOADER, CODE, ERASED, IDENTITY, SECTOR};
use object::LittleEndian;
use object::elf::PT_LOAD;
use object::read::elf::{ElfFile32, ProgramHeader};

use super::board::{Board, Build, Variant};
use super::secrets::Secrets;

/// The bytes that `elf` puts in flash, from its first address to its last.
pub fn flash_contents(elf: &Path) -> Result<Vec<u8>> {
    let bytes = fs::read(elf).with_context(|| format!("cannot read {}", elf.display()))?;
    let file = ElfFile32::<LittleEndian>::parse(&*bytes)?;
    let mut segments: Vec<(usize, &[u8])> = Vec::new();
    for segment in file.elf_program_headers() {
        let data = segment
            .data(LittleEndian, &*bytes)
            .ok()
            .context("a segment is cut off")?;
        if segment.p_type(LittleEndian) == PT_LOAD && !data.is_empty() {
            ensure!(
                segment.p_offset(LittleEndian) != 0,
                "{} loads its own headers: link it with --nmagic",
                elf.display()
            );
            segments.push((segment.p_paddr(LittleEndian) as usize, data));
        }
    }
    segments.sort_unstable();
    let (start, _) = *segments.first().context("the program is empty")?;
    let mut contents = Vec::new();
    for (address, data) in segments {
        append_at(&mut contents, address - start, data)?;
    }
    Ok(contents)
}

/// An image, as a gateway takes it for an update.
pub fn sign(board: Board, version: &str, code: &[u8], secrets: &Secrets) -> Result<Vec<u8>> {
    let header = Header::sign(board.name(), version, code, &secrets.keys)?;
    Ok([&header, code].concat())
}

/// The start of a flash that runs `image`. It covers the state partition, which so is left blank.
pub fn factory(build: &Build, image: &[u8], secrets: &Secrets) -> Result<Vec<u8>> {
    let mut flash = Vec::new();
    if let Some(bootloader) = &build.bootloader {
        append_at(
            &mut flash,
            BOOTLOADER.start as usize,
            &flash_contents(bootloader)?,
        )?;
    }
    let identity = Identity::new(&secrets.token, secrets.keys.pk);
    append_at(&mut flash, IDENTITY.start as usize, &identity.encode())?;
    append_at(&mut flash, ACTIVE.start as usize, image)?;
    Ok(flash)
}

fn append_at(flash: &mut Vec<u8>, offset: usize, bytes: &[u8]) -> Result<()> {
    let fits = (flash.len()..ACTIVE.end as usize).contains(&offset);
    ensure!(fits, "nothing can be put at offset {offset:#x} of flash");
    flash.resize(offset, ERASED);
    flash.extend_from_slice(bytes);
    Ok(())
}

/// Builds a factory image for the RP2350, and checks what its boot ROM and bootloader rely on.
pub fn check_rp2350() -> Result<()> {
    const FLASH_BASE: u32 = 0x1000_0000;
    const IMAGE_BLOCK_MARKER: u32 = 0xFFFF_DED3;

    let secrets = Secrets::throwaway()?;
    let build = Board::Rp2350.build(Variant::Normal)?;
    let flash = factory(
        &build,
        &sign(Board::Rp2350, "1", &build.code, &secrets)?,
        &secrets,
    )?;
    let (words, _) = flash.as_chunks();
    let word = |offset: u32| u32::from_le_bytes(words[offset as usize / 4]);
    ensure!(
        (0..SECTOR)
            .step_by(4)
            .any(|offset| word(offset) == IMAGE_BLOCK_MARKER),
        "the boot ROM would find no image definition in the first sector"
    );
    for partition in [BOOTLOADER, CODE] {
        let reset_vector = word(partition.start + 4);
        ensure!(
            partition.contains(&reset_vector.wrapping_sub(FLASH_BASE)),
            "the program at {:#x} starts at {reset_vector:#x}, outside its partition",
            partition.start
        );
    }
    Ok(())
}
