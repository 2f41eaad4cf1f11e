//! The random choices of a seeded schedule.

use std::cell::Cell;

use oorandom::Rand32;

pub(crate) const SEED_VARIABLE: &str = "CHANCERY_SEED";

pub(crate) fn from_environment() -> Result<Option<u64>, String> {
    let Some(text) = std::env::var_os(SEED_VARIABLE) else {
        return Ok(None);
    };
    match text.to_str().and_then(|text| text.parse().ok()) {
        Some(seed) => Ok(Some(seed)),
        None => Err(format!(
            "{SEED_VARIABLE} must be a whole number from 0 to {}, but it is {text:?}",
            u64::MAX
        )),
    }
}

#[derive(Default)]
pub(crate) struct Dice {
    seeded: Cell<Option<(u64, Rand32)>>,
}

impl Dice {
    pub(crate) fn reseed(&self, seed: u64) {
        self.seeded.set(Some((seed, Rand32::new(seed))));
    }

    pub(crate) fn seed(&self) -> Option<u64> {
        self.seeded.get().map(|(seed, _)| seed)
    }

    /// A number below `sides`, or `None` if the schedule is not seeded.
    pub(crate) fn roll(&self, sides: usize) -> Option<usize> {
        let (seed, mut generator) = self.seeded.get()?;
        let roll: u32 = generator.rand_range(0..sides as u32);
        self.seeded.set(Some((seed, generator)));
        Some(roll as usize)
    }
}
