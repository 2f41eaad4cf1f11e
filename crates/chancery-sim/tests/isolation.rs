//! A process for each test, and what the harness shows of it.

use std::process::{Command, Output};
use std::sync::atomic::{AtomicBool, Ordering};

use chancery_sim::Sim;
use embassy_time::Timer;

fn claim_the_static() {
    static CLAIMED: AtomicBool = AtomicBool::new(false);
    assert!(!CLAIMED.swap(true, Ordering::Relaxed));
}

#[chancery_sim::test]
async fn statics_are_fresh(_sim: Sim) {
    claim_the_static();
}

mod r#mod {
    use super::*;

    #[chancery_sim::test]
    async fn statics_are_fresh(_sim: Sim) {
        claim_the_static();
    }

    #[chancery_sim::test]
    async fn r#match(_sim: Sim) -> Result<(), String> {
        claim_the_static();
        Ok(())
    }
}

#[chancery_sim::test]
#[should_panic(expected = "first\nsecond")]
async fn a_message_of_several_lines_is_matched(_sim: Sim) {
    print!("a line with no end");
    panic!("first\nsecond");
}

/// Run by the tests below, which check how each is reported.
mod fixture {
    use super::*;

    #[chancery_sim::test]
    #[ignore = "run by another test"]
    async fn talks(sim: Sim) {
        println!("seed {:?}", sim.seed());
        eprintln!("process {}", std::process::id());
    }

    #[chancery_sim::test]
    #[ignore = "fails on purpose"]
    async fn panics(sim: Sim) {
        sim.on_failure(|| String::from("a note"));
        println!("some output");
        Timer::after_secs(3).await;
        panic!("the message");
    }

    #[chancery_sim::test]
    #[ignore = "fails on purpose"]
    async fn returns_an_error(_sim: Sim) -> Result<(), &'static str> {
        Err("the error")
    }

    #[chancery_sim::test]
    #[ignore = "fails on purpose"]
    #[should_panic(expected = "this")]
    async fn panics_otherwise(_sim: Sim) {
        panic!("that");
    }

    #[chancery_sim::test]
    #[ignore = "fails on purpose"]
    #[should_panic]
    async fn exits_instead_of_panicking(_sim: Sim) {
        std::process::exit(0);
    }

    #[test]
    #[ignore = "fails on purpose"]
    fn has_the_wrong_name() {
        chancery_sim::__run_test("isolation::missing", false, |_| async {});
    }
}

fn fixture(name: &str) -> Command {
    let mut command: Command = Command::new(std::env::current_exe().unwrap());
    command
        .args([&format!("fixture::{name}"), "--exact", "--ignored"])
        .env_remove("NEXTEST_EXECUTION_MODE")
        .env_remove("RUST_TEST_NOCAPTURE")
        .env_remove("CHANCERY_SEED");
    command
}

#[track_caller]
fn assert_shows(command: &mut Command, passes: bool, expected: &[&str]) -> String {
    let output: Output = command.output().unwrap();
    let text: String = String::from_utf8(output.stdout).unwrap();
    assert_eq!(output.status.success(), passes, "{text}");
    for part in expected {
        assert!(text.contains(part), "no {part:?} in:\n{text}");
    }
    text
}

#[test]
fn a_failure_shows_output_message_time_seed_and_notes() {
    let expected = ["some output", "the message", "at 3s", "seed 9", "a note"];
    let mut command: Command = fixture("panics");
    assert_shows(command.env("CHANCERY_SEED", "9"), false, &expected);
}

#[test]
fn a_pass_shows_output_only_on_request() {
    let quiet: String = assert_shows(&mut fixture("talks"), true, &["1 passed"]);
    assert!(!quiet.contains("seed"), "{quiet}");
    let expected = ["seed None\nprocess"];
    assert_shows(fixture("talks").arg("--nocapture"), true, &expected);
}

#[test]
fn a_returned_error_fails() {
    assert_shows(&mut fixture("returns_an_error"), false, &["the error"]);
}

#[test]
fn an_unexpected_message_fails() {
    let expected = ["did not contain expected string"];
    assert_shows(&mut fixture("panics_otherwise"), false, &expected);
}

#[test]
fn an_early_exit_is_neither_a_pass_nor_a_panic() {
    let expected = ["ended before the test did"];
    assert_shows(&mut fixture("exits_instead_of_panicking"), false, &expected);
}

#[test]
fn a_child_that_ran_no_test_fails() {
    assert_shows(&mut fixture("has_the_wrong_name"), false, &["ran no test"]);
}

#[test]
fn a_bad_seed_is_named() {
    let expected = ["CHANCERY_SEED must be a whole number", "\"x\""];
    assert_shows(fixture("talks").env("CHANCERY_SEED", "x"), false, &expected);
}

#[test]
fn nextest_needs_no_second_process() {
    let child = fixture("talks")
        .arg("--show-output")
        .env("NEXTEST_EXECUTION_MODE", "process-per-test")
        .stdout(std::process::Stdio::piped())
        .spawn()
        .unwrap();
    let expected: String = format!("process {}\n", child.id());
    let text: String = String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap();
    assert!(text.contains(&expected), "{text}");
}
