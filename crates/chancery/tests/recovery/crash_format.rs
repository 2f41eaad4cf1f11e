//! Format 1 of the crash record, and all that must not be taken for it.
//!
//! Devices in the field hold these words. Never edit them: add a format instead.

use crc::{CRC_32_ISO_HDLC, Crc};

use crate::device::{Device, MODULE, NAMES, Words};

const CRC: Crc<u32> = Crc::<u32>::new(&CRC_32_ISO_HDLC);
const VERSION: &str = env!("CARGO_PKG_VERSION");

/// In version 0.1.0, gps panicked, after two resets by gps and one by radio.
const PANIC: Words = [0x8949_3c2b, 0x0001_2001, 0x0103_0201, 0, 0, 0, 0, 0];
/// The reset caught log, and alarm, which had preempted it.
const HANG: Words = [0, 0x0000_0001, 0, 0, 0xe012_3400, 0xb112_3404, 0, 0];

/// Sets the checksum as the manual describes it. It covers the version, so it cannot be literal.
fn signed(mut words: Words, version: &str, names: &[&str]) -> Words {
    let identity: String = format!("{MODULE}\0{version}\0{}\0", names.join("\0"));
    words[0] = CRC.checksum(identity.as_bytes());
    words[0] = CRC.checksum(&words.map(u32::to_le_bytes).as_flattened()[..16]);
    words
}

fn ours(words: Words) -> Words {
    signed(words, VERSION, &NAMES)
}

fn read(words: Words) -> String {
    Device::with(words).boot("")
}

#[test]
fn a_panic_and_a_hang_in_format_1_are_read() {
    assert_eq!(signed(PANIC, "0.1.0", &NAMES), PANIC);
    assert_eq!(read(ours(PANIC)), "gps: panicked (3 resets in a row)");
    assert_eq!(read(ours(HANG)), "alarm: hung");
}

#[test]
fn every_ending_of_format_1_is_read() {
    for (ending, text) in [
        (0x2a00_0101, "log: returned error 42"),
        (0x0002_0201, "map: missed its heartbeat"),
        (0x0000_0301, "log: did not come up in time"),
        (0x0000_0401, "log: did not stop in time"),
        (0x0000_0501, "log: task storage is busy"),
        (0x0000_0601, "log: exited"),
        (0x0000_2101, "no node: panicked"),
        (0x0000_2201, "none"),
        (0x0007_4001, "flash: slot chip is empty"),
        (0x0006_4001, "far: executor core-1 is not set"),
    ] {
        assert_eq!(read(ours([0, ending, 0, 0, 0, 0, 0, 0])), text);
    }
}

#[test]
fn a_panic_is_written_in_format_1() {
    let mut device = Device::new();
    for name in ["gps", "gps", "radio", "gps"] {
        device.boot(&format!("{name} panics 10"));
    }
    assert_eq!(device.words[..4], ours(PANIC)[..4]);
}

#[test]
fn cold_boot_garbage_reads_as_none_and_disables_nothing() {
    let noise = |seed: u8| std::array::from_fn(|index| CRC.checksum(&[seed, index as u8]));
    for words in (0..32).map(noise).chain([[u32::MAX; 8], [0xaaaa_aaaa; 8]]) {
        let mut device = Device::with(words);
        assert_eq!(device.boot(""), "none", "from {words:x?}");
        assert_eq!(device.status("gps"), "running");
    }
}

#[test]
fn any_flipped_bit_reads_as_none() {
    let mut lone_hang: Words = ours(HANG);
    lone_hang[5] = 0;
    assert_eq!(read(lone_hang), "log: hung");
    for (record, bits) in [(ours(PANIC), 0..128), (lone_hang, 128..160)] {
        for bit in bits {
            let mut words: Words = record;
            words[bit / 32] ^= 1 << (bit % 32);
            assert_eq!(read(words), "none", "with bit {bit} flipped");
        }
    }
}

#[test]
fn any_mix_of_an_old_and_a_new_record_reads_as_none() {
    let old: Words = ours([0, 0x0000_2001, 0x0104_0100, 0x0000_0105, 0, 0, 0, 0]);
    let new: Words = ours(PANIC);
    assert_eq!(read(old), "log: panicked (2 resets in a row)");
    for written in 0b0001..0b1111 {
        let torn: Words = std::array::from_fn(|index| [old, new][written >> index & 1][index]);
        assert_eq!(read(torn), "none", "with words {written:04b} written");
    }
}

#[test]
fn another_firmwares_record_reads_as_none() {
    assert_eq!(read(signed(PANIC, "0.0.1", &NAMES)), "none");
    assert_eq!(read(signed(PANIC, VERSION, &NAMES[..7])), "none");
    assert_eq!(read(signed(HANG, VERSION, &NAMES[..7])), "none");
}

#[test]
fn an_unknown_format_node_ending_or_slot_reads_as_none() {
    for ending in [
        0x0001_2002,
        0x0008_2001,
        0x0001_3f01,
        0x0001_4101,
        0x0001_c001,
    ] {
        assert_eq!(
            read(ours([0, ending, 0, 0, 0, 0, 0, 0])),
            "none",
            "{ending:#x}"
        );
    }
}
