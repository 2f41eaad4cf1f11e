//! Files that are not what the tool needs.

use std::fs;
use std::process::Output;

use object::{Object, ObjectSection};

use crate::{assert_refused, tool};

fn graph_of(bytes: &[u8]) -> Output {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, bytes).unwrap();
    tool().arg("graph").arg(file.path()).output().unwrap()
}

fn own_bytes() -> Vec<u8> {
    fs::read(std::env::current_exe().unwrap()).unwrap()
}

/// This program, with text in its graphs' descriptions replaced by text of the same length.
fn with_description(old: &str, new: &str) -> Vec<u8> {
    let mut bytes = own_bytes();
    let file = object::File::parse(bytes.as_slice()).unwrap();
    let section = file.section_by_name(".chancery").unwrap();
    let start = section.file_range().unwrap().0 as usize;
    let text = str::from_utf8(section.data().unwrap())
        .unwrap()
        .replace(old, new);
    bytes[start..][..text.len()].copy_from_slice(text.as_bytes());
    bytes
}

#[test]
fn what_is_no_elf_file_is_named_as_such() {
    assert_refused(graph_of(b""), "not an ELF file");
    assert_refused(graph_of(b":020000040800F2\n"), "not an ELF file");
    assert_refused(
        tool().args(["size", "no-such.elf"]).output().unwrap(),
        "no-such.elf: No such file",
    );
}

#[test]
fn a_truncated_file_is_refused_wherever_it_ends() {
    let bytes = own_bytes();
    for length in [4, 40, 4096, bytes.len() / 2, bytes.len() - 1] {
        assert_refused(graph_of(&bytes[..length]), "truncated");
    }
}

#[test]
fn a_stripped_file_is_refused() {
    const SECTION_COUNT: usize = 60;
    const SECTION_TABLE: usize = 40;
    let mut bytes = own_bytes();
    let table = u64::from_le_bytes(*bytes[SECTION_TABLE..].first_chunk().unwrap()) as usize;
    let count = u16::from_le_bytes(*bytes[SECTION_COUNT..].first_chunk().unwrap());
    for header in bytes[table..].chunks_mut(64).take(count.into()) {
        if header[4..8] == object::elf::SHT_SYMTAB.to_le_bytes() {
            header.fill(0);
        }
    }
    assert_refused(graph_of(&bytes), "stripped");
}

#[test]
fn a_program_without_a_graph_is_refused() {
    let output = tool()
        .args(["graph", env!("CARGO_BIN_EXE_cargo-chancery")])
        .output();
    assert_refused(output.unwrap(), "no Chancery graph");
}

#[test]
fn another_format_is_refused_before_it_is_misread() {
    let own = format!(r#""format":{},"#, chancery::__private::inspect::FORMAT);
    assert_refused(
        graph_of(&with_description(&own, r#""format":9,"#)),
        "format 9, which is newer",
    );
    assert_refused(
        graph_of(&with_description(&own, r#""format":0,"#)),
        "format 0, which is older",
    );
}

#[test]
fn a_damaged_description_is_refused() {
    for (old, new) in [
        (r#""after":[0]"#, r#""after":[9]"#),
        ("[2,3,4]", "[2,4,3]"),
        ("}}\n", "  \n"),
    ] {
        assert_refused(
            graph_of(&with_description(old, new)),
            "description of a graph is damaged",
        );
    }
}
