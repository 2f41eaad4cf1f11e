use core::fmt::Debug;
use std::string::String;
use std::{format, vec::Vec};

use bitflags::Flags as FlagSet;

use super::FORMAT;
use crate::cell::Packed;
use crate::engine::{Intent, Outlook, Phase, Signals};
use crate::fault::FaultCode;
use crate::handle::Flags;
use crate::link::Link;
use crate::plan::Traits;

/// The checksum of [`meanings`] in each format so far. Never change one that has been released.
const CHECKSUMS: [u32; FORMAT as usize] = [0xc593_714d];

fn every_byte<T: Packed, Meaning: Debug>(meaning: impl Fn(T) -> Meaning) -> String {
    let all: Vec<Meaning> = (0..=u8::MAX).map(T::unpack).map(meaning).collect();
    format!("{all:?}")
}

/// Leaves out the traits of a whole graph, which are in no node.
fn every_flag<T: FlagSet<Bits: Into<u32>>>() -> String {
    let flags = T::FLAGS
        .iter()
        .map(|it| (it.name(), it.value().bits().into()));
    let flags: Vec<(&str, u32)> = flags.filter(|&(_, bits)| bits <= u16::MAX.into()).collect();
    format!("{flags:?}")
}

fn meanings() -> String {
    let faults = [
        FaultCode::NONE,
        FaultCode::ERROR,
        FaultCode::WATCHDOG,
        FaultCode::START_TIMEOUT,
        FaultCode::ACK_TIMEOUT,
        FaultCode::STORAGE_BUSY,
        FaultCode::EXITED,
        FaultCode::empty_gate(1),
        FaultCode::unprovided(1),
    ];
    [
        every_byte(|phase: Phase| phase),
        every_byte(|link: Link| (link.order(), link.report())),
        every_byte(Intent::wish),
        every_flag::<Flags>(),
        every_flag::<Signals>(),
        every_flag::<Outlook>(),
        every_flag::<Traits>(),
        format!("{faults:?}"),
    ]
    .concat()
}

#[test]
fn the_bytes_in_ram_mean_what_the_format_says() {
    let checksum = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC).checksum(meanings().as_bytes());
    assert_eq!(
        Some(&checksum),
        CHECKSUMS.last(),
        "`cargo chancery` would misread older firmware: raise FORMAT and add {checksum:#010x}"
    );
}
