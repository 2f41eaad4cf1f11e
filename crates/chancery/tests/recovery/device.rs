//! A device that really boots afresh: each boot is a child process, handed the retained words.

use std::process::{self, Command};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::{env, panic};

use chancery_sim::burn;

use crate::support::*;

pub type Words = [u32; 8];

/// What the record's fingerprint covers, but for the crate's version.
pub const MODULE: &str = module_path!();
pub const NAMES: [&str; 8] = [
    "log", "gps", "map", "radio", "alarm", "motor", "far", "flash",
];

/// In the child: the words, a `|`, and the script.
const BOOT_VARIABLE: &str = "CHANCERY_TEST_BOOT";
/// The child runs this test, whose first boot then becomes the firmware.
const HOST_TEST: &str = "crash::a_first_boot_names_no_crash";
const OUTPUT: &str = "device: ";

static RETAINED: [AtomicU32; 8] = [const { AtomicU32::new(0) }; 8];

supervisor_graph! {
    crash_record: RETAINED;
    // The order of declaration is not that of priority.
    executor HIGH;
    executor LOW;
    executor CORE_1;

    node LOG = Terminate, task: obey;
    node GPS = Terminate, task: obey, optional;
    node MAP = Terminate, deps: [GPS], task: obey, watchdog: 500ms;
    node RADIO = Terminate, task: obey, optional;
    node ALARM = Terminate, executor: HIGH, task: obey;
    node MOTOR = Terminate, executor: LOW, task: obey;
    node FAR = Terminate, executor: CORE_1, task: obey;
    node FLASH = OnDemand, task: consumer, resources: [CHIP: shared usize];

    profile STORING = [FLASH];
}

static SUPERVISOR: Supervisor<8> = Supervisor::new(&GRAPH);

pub struct Device {
    pub words: Words,
    statuses: Vec<String>,
}

impl Device {
    pub fn with(words: Words) -> Self {
        Self {
            words,
            statuses: Vec::new(),
        }
    }

    pub fn new() -> Self {
        Self::with(Words::default())
    }

    /// Runs until a reset, which comes at the latest on the second after the last step. Returns the crash that the
    /// boot found, or `"none"`.
    ///
    /// The script has steps such as `gps panics 10`: who, what, and at which millisecond. `main`
    /// is a task that is no node.
    pub fn boot(&mut self, script: &str) -> String {
        if env::var_os(BOOT_VARIABLE).is_some() {
            be_the_firmware();
        }
        let output = Command::new(env::current_exe().unwrap())
            .args([HOST_TEST, "--exact", "--nocapture"])
            .env(BOOT_VARIABLE, format!("{}|{script}", join(self.words)))
            .output()
            .unwrap();
        let text: String = String::from_utf8_lossy(&output.stdout).into_owned();
        let lines: Vec<&str> = text
            .lines()
            .filter_map(|line| Some(line.split_once(OUTPUT)?.1))
            .collect();
        let [crash, statuses @ .., words] = &lines[..] else {
            panic!("the device did not boot: {output:?}");
        };
        self.words = split(words);
        self.statuses = statuses.iter().map(ToString::to_string).collect();
        crash.to_string()
    }

    /// The status of a node 5 ms into the last boot.
    pub fn status(&self, name: &str) -> &str {
        &self.statuses[NAMES.iter().position(|&other| other == name).unwrap()]
    }
}

fn join(words: Words) -> String {
    words.map(|word| word.to_string()).join(" ")
}

fn split(text: &str) -> Words {
    let words: Vec<u32> = text.split(' ').map(|word| word.parse().unwrap()).collect();
    words.try_into().unwrap()
}

fn be_the_firmware() -> ! {
    let boot: String = env::var(BOOT_VARIABLE).unwrap();
    for (word, value) in RETAINED.iter().zip(split(boot.split_once('|').unwrap().0)) {
        word.store(value, Relaxed);
    }
    panic::set_hook(Box::new(|_| {
        SUPERVISOR.record_panic();
        reset();
    }));
    chancery_sim::run(async |sim| {
        HIGH.set(sim.tier(2).spawner());
        LOW.set(sim.tier(1).spawner());
        CORE_1.set(sim.core().spawner());
        sim.tier(3).spawn(async {
            Timer::after_millis(5).await;
            // Asked only now, since a bring-up must act on the record unasked.
            let crash: Option<String> = SUPERVISOR.last_crash().map(|crash| crash.to_string());
            println!("{OUTPUT}{}", crash.as_deref().unwrap_or("none"));
            GRAPH
                .iter()
                .for_each(|node| println!("{OUTPUT}{}", node.status()));
            let boot: String = env::var(BOOT_VARIABLE).unwrap();
            let script: &str = boot.split_once('|').unwrap().1;
            let times = script
                .split([' ', ','])
                .filter_map(|word| word.parse::<u64>().ok());
            Timer::at(Instant::from_secs(times.max().unwrap_or(0) / 1000 + 1)).await;
            reset();
        });
        sim.spawn(perform("main"));
        SUPERVISOR.run(sim.spawner()).await
    })
}

fn reset() -> ! {
    println!(
        "{OUTPUT}{}",
        join(RETAINED.each_ref().map(|word| word.load(Relaxed)))
    );
    process::exit(0)
}

async fn obey(node: Node) -> Result<(), u8> {
    let work = async {
        perform(node.name).await?;
        node.unwatched(std::future::pending()).await
    };
    node.until_shutdown(work).await.unwrap_or(Ok(()))
}

async fn perform(name: &str) -> Result<(), u8> {
    let boot: String = env::var(BOOT_VARIABLE).unwrap();
    for step in boot.split_once('|').unwrap().1.split(", ") {
        let Some((action, millis)) = step
            .strip_prefix(name)
            .and_then(|rest| rest.trim().split_once(' '))
        else {
            continue;
        };
        Timer::at(Instant::from_millis(millis.parse().unwrap())).await;
        match action {
            "panics" => panic!("as scripted"),
            "works-then-panics" => {
                burn(Duration::from_millis(50));
                panic!("as scripted");
            }
            "spins" => burn(Duration::from_secs(3600)),
            "stalls" => std::future::pending().await,
            "fails" => return Err(BROKEN),
            "stores" => SUPERVISOR.enter(&STORING).await,
            #[cfg(feature = "control")]
            "activates-gps" => chancery::request_control(&GPS, chancery::ControlOp::Activate),
            "plans-a-reset" => SUPERVISOR.record_planned_reset(),
            "reboots" => {
                SUPERVISOR.record_planned_reset();
                reset();
            }
            _ => process::abort(),
        }
    }
    Ok(())
}
