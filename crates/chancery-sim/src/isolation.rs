//! Gives each test a process of its own, by running the test binary again for that test alone.
//!
//! The child reports in its output, not by exit status: a harness that ran no test exits with
//! success, and `#[should_panic]` inverts the status.

use std::any::Any;
use std::env;
use std::io::{self, BufRead, BufReader, Read};
use std::panic::{catch_unwind, resume_unwind};
use std::process::{self, Child, Command, ExitCode, ExitStatus, Termination};

use crate::sim::Sim;
use crate::{run, seed};

/// Holds the name of the test that a child process is to run.
const CHILD_VARIABLE: &str = "CHANCERY_SIM_CHILD";
/// Holds the [`Exploration::call`] that it is to make.
const CALL_VARIABLE: &str = "CHANCERY_SIM_CALL";

// Each of these ends a line of the child's output.
const BEGAN: &str = "\u{1}chancery-sim: began\n";
const PASSED: &str = "\u{1}chancery-sim: passed\n";
/// All that follows it is the panic message.
const PANICKED: &str = "\u{1}chancery-sim: panicked\n";

/// One run of `explore`.
#[derive(Clone, Copy)]
pub(crate) struct Exploration {
    /// Which of the test's calls of `explore`, from 0.
    pub(crate) call: u32,
    /// Replaces any in the environment.
    pub(crate) seed: u64,
}

pub(crate) enum Verdict {
    Passed,
    Panicked(String),
}

/// What `#[chancery_sim::test]` expands to. `path` is the test's path, crate name included.
pub fn run_test<T, F>(path: &str, should_panic: bool, body: fn(Sim) -> F)
where
    T: Termination + 'static,
    F: Future<Output = T> + 'static,
{
    let name: &str = path.split_once("::").map_or(path, |(_, name)| name);
    let test = move || {
        // Inside the simulation, so that an error gets the same report as a panic.
        run(async move |sim| {
            let status: ExitCode = body(sim).await.report();
            assert!(status == ExitCode::SUCCESS, "the test returned an error");
        });
    };
    if is_child_for(name) {
        report_to_parent(test);
    }
    let verdict: Result<Verdict, String> = seed::from_environment().and_then(|_| {
        if has_own_process(name) {
            test();
            return Ok(Verdict::Passed);
        }
        run_in_child(name, None)
    });
    match verdict {
        Ok(Verdict::Passed) => {}
        // The child has printed the message already.
        Ok(Verdict::Panicked(message)) => resume_unwind(Box::new(message)),
        // A panic would pass such a test, so it is failed by returning.
        Err(problem) if should_panic => eprintln!("{problem}"),
        Err(problem) => panic!("{problem}"),
    }
}

pub(crate) fn is_child_for(name: &str) -> bool {
    env::var_os(CHILD_VARIABLE).is_some_and(|wanted| wanted == name)
}

pub(crate) fn is_child_for_call(call: u32) -> bool {
    env::var(CALL_VARIABLE).is_ok_and(|wanted| wanted == call.to_string())
}

/// The variable alone is not proof, as any process that a nextest test starts inherits it.
fn has_own_process(name: &str) -> bool {
    let has_argument = |wanted: &str| env::args_os().any(|argument| argument == wanted);
    env::var_os("NEXTEST_EXECUTION_MODE").is_some_and(|mode| mode == "process-per-test")
        && has_argument("--exact")
        && has_argument(name)
}

pub(crate) fn report_to_parent(test: impl FnOnce() + std::panic::UnwindSafe) -> ! {
    print!("{BEGAN}");
    match catch_unwind(test) {
        Ok(()) => print!("{PASSED}"),
        Err(panic) => print!("{PANICKED}{}", panic_message(panic.as_ref())),
    }
    // Exiting flushes the output, and keeps the harness from adding its summary.
    process::exit(0)
}

fn panic_message(panic: &(dyn Any + Send)) -> &str {
    let formatted: Option<&str> = panic.downcast_ref::<String>().map(String::as_str);
    formatted
        .or_else(|| panic.downcast_ref::<&str>().copied())
        .unwrap_or("a panic that carries no text")
}

pub(crate) fn run_in_child(
    name: &str,
    exploration: Option<Exploration>,
) -> Result<Verdict, String> {
    let (verdict, status) = spawn_and_relay(name, exploration)
        .map_err(|error| format!("cannot run `{name}` in a process of its own: {error}"))?;
    match verdict {
        Ok(verdict) if status.success() => Ok(verdict),
        Ok(_) => Err(format!(
            "the process for `{name}` failed on exit ({status})"
        )),
        Err(problem) => Err(format!("the process for `{name}` {problem} ({status})")),
    }
}

fn spawn_and_relay(
    name: &str,
    exploration: Option<Exploration>,
) -> io::Result<(Result<Verdict, &'static str>, ExitStatus)> {
    // One pipe for both streams keeps them in order.
    let (reader, writer) = io::pipe()?;
    let mut child: Child = Command::new(env::current_exe()?)
        .args([name, "--exact", "--include-ignored", "--nocapture"])
        .env(CHILD_VARIABLE, name)
        .envs(exploration.map(|run| (CALL_VARIABLE, run.call.to_string())))
        .envs(exploration.map(|run| (seed::SEED_VARIABLE, run.seed.to_string())))
        .stdout(writer.try_clone()?)
        .stderr(writer)
        .spawn()?;
    let verdict = relay_output(BufReader::new(reader));
    let status: ExitStatus = child.wait()?;
    Ok((verdict?, status))
}

/// Prints the test's output as it comes, through `print!` so that the harness captures it.
fn relay_output(mut output: BufReader<impl Read>) -> io::Result<Result<Verdict, &'static str>> {
    let mut preamble: String = String::new();
    while !preamble.ends_with(BEGAN) {
        let Some(line) = read_line(&mut output)? else {
            print!("{preamble}");
            return Ok(Err("ran no test"));
        };
        preamble.push_str(&line);
    }
    let mut verdict: Option<Verdict> = None;
    while let Some(line) = read_line(&mut output)? {
        if let Some(Verdict::Panicked(message)) = &mut verdict {
            message.push_str(&line);
        } else if let Some(text) = line.strip_suffix(PASSED) {
            print!("{text}");
            verdict = Some(Verdict::Passed);
        } else if let Some(text) = line.strip_suffix(PANICKED) {
            print!("{text}");
            verdict = Some(Verdict::Panicked(String::new()));
        } else {
            print!("{line}");
        }
    }
    Ok(verdict.ok_or("ended before the test did"))
}

fn read_line(output: &mut impl BufRead) -> io::Result<Option<String>> {
    let mut line: Vec<u8> = Vec::new();
    let length: usize = output.read_until(b'\n', &mut line)?;
    Ok((length > 0).then(|| String::from_utf8_lossy(&line).into_owned()))
}
