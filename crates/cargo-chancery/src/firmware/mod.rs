//! Reads an ELF file: its graphs, and where their statics are.

pub mod description;
pub mod statics;

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Read;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, bail, ensure};
use chancery::__private::inspect::{Encoding, FORMAT};
use clap::Args;
use object::{Object, ObjectKind, ObjectSection, ReadCache};
use serde::Deserialize;

use self::description::{Description, Record};
use self::statics::Statics;

const SECTION: &str = ".chancery";
const MAX_FILE_BYTES: u64 = 4 << 30;

/// Which firmware a command is about.
#[derive(Args)]
pub struct Source {
    /// The firmware: an ELF file that has not been stripped.
    pub elf: PathBuf,
    /// Only this graph, named by the end of its module's path.
    #[arg(long, value_name = "MODULE")]
    graph: Option<String>,
}

/// Debug information is most of a file, so only what is asked for is read.
type Elf<'a> = object::File<'a, &'a ReadCache<File>>;

pub struct Firmware {
    /// Those that were asked for.
    pub graphs: Vec<Graph>,
    /// The names of the others.
    pub other_graphs: Vec<String>,
    pub statics: Statics,
    pub ram_bytes: u64,
    pub is_little_endian: bool,
    file: ReadCache<File>,
}

pub struct Graph {
    /// The path of the module or the function that declares it.
    pub name: String,
    pub tick_hz: u64,
    pub encoding: Encoding,
    pub description: Description,
}

impl Graph {
    pub fn path_of(&self, item: &str) -> String {
        format!("{}::{item}", self.name)
    }
}

impl Source {
    pub fn open(&self) -> Result<Firmware> {
        self.read().with_context(|| self.elf.display().to_string())
    }

    fn read(&self) -> Result<Firmware> {
        let file = File::open(&self.elf)?;
        let mut magic = Vec::new();
        (&file).take(4).read_to_end(&mut magic)?;
        ensure!(
            magic == object::elf::ELFMAG,
            "not an ELF file: give the program that Cargo built, not an image made from it"
        );
        let metadata = file.metadata()?;
        ensure!(
            metadata.is_file(),
            "a pipe cannot be searched: save it to a file"
        );
        ensure!(
            metadata.len() <= MAX_FILE_BYTES,
            "larger than the limit of 4 GiB"
        );
        let file = ReadCache::new(file);
        let elf = parse(&file)?;
        let linked = elf.kind() != ObjectKind::Relocatable;
        ensure!(linked, "an object file, not a linked program");
        ensure!(
            elf.symbols().next().is_some(),
            "stripped of its symbols: build it with `strip = false` or `strip = \"debuginfo\"`"
        );
        let statics = Statics::of(&elf);
        let (graphs, others) = self.choose(graphs(&elf, &statics)?)?;
        let ram = elf.sections().filter(statics::is_ram);
        Ok(Firmware {
            graphs,
            other_graphs: others.into_iter().map(|graph| graph.name).collect(),
            statics,
            ram_bytes: ram.fold(0, |sum, section| sum.saturating_add(section.size())),
            is_little_endian: elf.is_little_endian(),
            file,
        })
    }

    fn choose(&self, graphs: Vec<Graph>) -> Result<(Vec<Graph>, Vec<Graph>)> {
        let Some(wanted) = &self.graph else {
            return Ok((graphs, Vec::new()));
        };
        let names: Vec<&str> = graphs.iter().map(|graph| graph.name.as_str()).collect();
        let names = names.join(", ");
        let is_wanted = |graph: &Graph| is_suffix(wanted, &graph.name);
        let (chosen, others): (Vec<Graph>, _) = graphs.into_iter().partition(is_wanted);
        ensure!(!chosen.is_empty(), "it has no graph {wanted}, only {names}");
        Ok((chosen, others))
    }
}

/// Whether `path` ends with all the segments of `suffix`.
pub fn is_suffix(suffix: &str, path: &str) -> bool {
    let rest = path.strip_suffix(suffix);
    rest.is_some_and(|rest| rest.is_empty() || rest.ends_with("::"))
}

impl Firmware {
    /// The code and the constants, each section with its address.
    pub fn image(&self) -> Result<Vec<(u64, Vec<u8>)>> {
        // Not the vector table or the headers, which flashing tools patch.
        let is_image = |name: &str| name.contains(".text") || name.contains(".rodata");
        let elf = parse(&self.file)?;
        elf.sections()
            .filter(|section| section.name().is_ok_and(is_image))
            .filter(|section| section.kind() != object::SectionKind::Metadata)
            .map(|section| Ok((section.address(), section.data().map_err(damaged)?.to_vec())))
            .collect()
    }
}

fn parse(file: &ReadCache<File>) -> Result<Elf<'_>> {
    object::File::parse(file).map_err(damaged)
}

fn damaged(error: object::Error) -> anyhow::Error {
    anyhow!("the ELF file is truncated or damaged: {error}")
}

fn graphs(elf: &Elf<'_>, statics: &Statics) -> Result<Vec<Graph>> {
    let section = match elf.section_by_name(SECTION) {
        Some(section) => section.data().map_err(damaged)?,
        None => &[],
    };
    let lines = section.split(|&byte| byte == b'\n');
    let lines: BTreeSet<&[u8]> = lines.filter(|line| !line.is_empty()).collect();
    let records: Vec<Record> = lines.into_iter().map(record).collect::<Result<_>>()?;

    let mut graphs: Vec<Graph> = Vec::new();
    for (scope, anchor) in &statics.anchors {
        // The linker drops the statics of a graph that nothing uses, but not its description.
        let private = format!("{scope}::{}", statics::PRIVATE);
        if statics.under(&private).next().is_none() {
            continue;
        }
        let repeated = graphs.last().is_some_and(|last| last.name == *scope);
        ensure!(
            !repeated,
            "{scope} declares two graphs: give each a module of its own"
        );
        let record = record_for(scope, anchor, &records)?;
        let numbers: Vec<usize> = record.encoding.iter().copied().map(usize::from).collect();
        graphs.push(Graph {
            name: scope.clone(),
            tick_hz: record.tick_hz.get(),
            encoding: Encoding::new(&numbers).context(DAMAGED_DESCRIPTION)?,
            description: record.graph.clone(),
        });
    }
    match (graphs.is_empty(), records.is_empty()) {
        (true, true) => bail!("there is no Chancery graph in it"),
        (true, false) => bail!(
            "no graph's statics are in it: the graph is unused, or local symbols were stripped"
        ),
        (false, _) => Ok(graphs),
    }
}

const DAMAGED_DESCRIPTION: &str = "the description of a graph is damaged";

fn record(line: &[u8]) -> Result<Record> {
    #[derive(Deserialize)]
    struct Version {
        format: u32,
    }

    let Version { format } = serde_json::from_slice(line).context(DAMAGED_DESCRIPTION)?;
    if format != FORMAT {
        let advice = match format > FORMAT {
            true => "newer than this tool's: update cargo-chancery",
            false => "older than this tool's: install the cargo-chancery of the firmware's version",
        };
        bail!("its graph is in format {format}, which is {advice}");
    }
    let record: Record = serde_json::from_slice(line).context(DAMAGED_DESCRIPTION)?;
    record.graph.check().context(DAMAGED_DESCRIPTION)?;
    Ok(record)
}

/// Graphs that are written alike share an anchor, but their constants may differ.
fn record_for<'a>(scope: &str, anchor: &str, records: &'a [Record]) -> Result<&'a Record> {
    let scope_path = format!("{scope}::");
    let closeness = |record: &Record| {
        let module = record.module.replace("r#", "");
        let module = module.trim_end_matches("__metadata");
        scope_path.starts_with(module).then_some(module.len())
    };
    let alike = || records.iter().filter(|record| record.anchor == anchor);
    let closest = alike().map(closeness).max();
    let mut candidates = alike().filter(|record| Some(closeness(record)) == closest);
    match (candidates.next(), candidates.next()) {
        (Some(record), None) => Ok(record),
        (None, _) => bail!("the {SECTION} section has lost the description of {scope}"),
        _ => bail!(
            "{scope} and another function declare graphs that differ only in constants: give each a module of its own"
        ),
    }
}
