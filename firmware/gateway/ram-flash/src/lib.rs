//! NOR flash on top of memory that a file backs, for the boards that have no flash of their own.
#![no_std]
#![warn(missing_docs)]

#[cfg(feature = "an521")]
pub mod an521;

use embedded_storage::nor_flash::{
    ErrorType, NorFlash, NorFlashErrorKind, ReadNorFlash, check_erase, check_read, check_write,
};
use gateway_format::layout::{ERASED, SECTOR};

/// Memory with the rules of flash: a write only clears bits, and only an erase sets them.
pub struct RamFlash<M> {
    memory: M,
    wait_for_erase: fn(),
}

impl<M> RamFlash<M> {
    /// Flash that calls `wait_for_erase` halfway through erasing each sector. A power cut at that
    /// time leaves the sector torn, as it would a real one.
    pub fn new(memory: M, wait_for_erase: fn()) -> Self {
        Self {
            memory,
            wait_for_erase,
        }
    }
}

impl<M> ErrorType for RamFlash<M> {
    type Error = NorFlashErrorKind;
}

impl<M: AsRef<[u8]>> ReadNorFlash for RamFlash<M> {
    const READ_SIZE: usize = 1;

    fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Result<(), Self::Error> {
        check_read(self, offset, bytes.len())?;
        bytes.copy_from_slice(&self.memory.as_ref()[offset as usize..][..bytes.len()]);
        Ok(())
    }

    fn capacity(&self) -> usize {
        self.memory.as_ref().len()
    }
}

impl<M: AsRef<[u8]> + AsMut<[u8]>> NorFlash for RamFlash<M> {
    const WRITE_SIZE: usize = 1;
    const ERASE_SIZE: usize = SECTOR as usize;

    fn erase(&mut self, from: u32, to: u32) -> Result<(), Self::Error> {
        check_erase(self, from, to)?;
        let sectors = &mut self.memory.as_mut()[from as usize..to as usize];
        for sector in sectors.chunks_exact_mut(Self::ERASE_SIZE) {
            let (first_half, second_half) = sector.split_at_mut(Self::ERASE_SIZE / 2);
            first_half.fill(ERASED);
            (self.wait_for_erase)();
            second_half.fill(ERASED);
        }
        Ok(())
    }

    fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<(), Self::Error> {
        check_write(self, offset, bytes.len())?;
        let cells = &mut self.memory.as_mut()[offset as usize..];
        for (cell, byte) in cells.iter_mut().zip(bytes) {
            *cell &= byte;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_erase_sets_bits() {
        let mut flash = RamFlash::new([ERASED; 2 * SECTOR as usize], || {});
        let mut bytes = [0; 2];
        flash.write(SECTOR - 1, &[0b0110, 0b0110]).unwrap();
        flash.write(SECTOR - 1, &[0b0011, 0b0011]).unwrap();
        flash.erase(0, SECTOR).unwrap();
        flash.read(SECTOR - 1, &mut bytes).unwrap();
        assert_eq!(bytes, [ERASED, 0b0010]);
    }

    #[test]
    fn bad_ranges_are_refused() {
        let mut flash = RamFlash::new([ERASED; SECTOR as usize], || {});
        let past_the_end = flash.write(SECTOR - 1, &[0, 0]);
        assert_eq!(past_the_end, Err(NorFlashErrorKind::OutOfBounds));
        assert_eq!(flash.erase(0, 1), Err(NorFlashErrorKind::NotAligned));
    }
}
