//! Which of two images is the older.

/// As many numbers as the header has room for.
const MOST_NUMBERS: usize = 16;

/// Whether `version` comes before `other`.
///
/// Only the numbers that a version begins with count, so `1.10` follows `1.9`, and `1.2-rc1` is
/// level with `1.2` and `1.2.0`. A version that begins with no number is level with `0`.
pub fn is_older(version: &str, other: &str) -> bool {
    numbers(version) < numbers(other)
}

fn numbers(version: &str) -> [u64; MOST_NUMBERS] {
    let mut numbers = [0u64; MOST_NUMBERS];
    let mut position = 0;
    for byte in version.bytes() {
        match (byte, numbers.get_mut(position)) {
            (b'0'..=b'9', Some(number)) => {
                *number = number
                    .saturating_mul(10)
                    .saturating_add((byte - b'0').into());
            }
            (b'.', _) => position += 1,
            _ => break,
        }
    }
    numbers
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_are_ordered_by_their_numbers() {
        let rising = [
            "beta",
            "0.9",
            "1",
            "1.2-rc1",
            "1.2.1",
            "1.9",
            "1.10",
            "2",
            "20270102093000",
        ];
        for (at, older) in rising.iter().enumerate() {
            for newer in &rising[at + 1..] {
                assert!(
                    is_older(older, newer) && !is_older(newer, older),
                    "{older}, {newer}"
                );
            }
        }
    }

    #[test]
    fn a_suffix_or_a_final_zero_makes_no_version_older() {
        let level = ["1.2", "1.2.0", "1.02", "1.2-rc.3", "1.2+9f3c"];
        for version in level {
            assert!(
                level.iter().all(|other| !is_older(version, other)),
                "{version}"
            );
        }
    }
}
