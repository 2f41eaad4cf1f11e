//! Updates, and the ways in which they are interrupted or turn out bad.

use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use gateway_format::layout::{ACTIVE, CODE, ERASED, SECTOR, SPARE, STATE};

use super::Bench;
use crate::gateway::client::Status;
use crate::gateway::device::{Device, FACTORY_VERSION};
use crate::gateway::process::{PATIENCE, eventually};

const NEW_VERSION: &str = "2";
/// embassy-boot copies each sector twice, and notes each copy in a byte of the state partition.
const SWAP_STEPS: usize = 2 * ((ACTIVE.end - ACTIVE.start) / SECTOR) as usize;
/// The bytes before those notes.
const STATE_PREFIX_BYTES: usize = 2;

fn install(device: &Device, image: &[u8]) -> Result<()> {
    device.client.start_ota()?;
    device.client.upload(image)?.expect(202, "")
}

/// Waits until the device runs this version with its whole graph up, and its update is in `phase`.
fn wait_for_image(device: &Device, version: &str, phase: &str) -> Result<Status> {
    device
        .client
        .wait_for(&format!("version {version} to be {phase}"), |status| {
            status.version == version && status.update == phase && status.is_all_up()
        })
}

/// Gives the device other code than an update will bring, on the board that runs what it is sent.
/// That code has a broken sensor, so a graph that is all up shows that the new code runs.
fn begin_with_other_code(bench: &Bench, device: &mut Device) -> Result<()> {
    if let Some(broken) = &bench.broken {
        *device = bench.device(broken)?;
        device.client.wait_for("the sampler to fail", |status| {
            status.node("sampler").restarts > 0
        })?;
    }
    Ok(())
}

pub fn an_update_goes_through_and_survives_a_power_cycle(
    bench: &Bench,
    device: &mut Device,
) -> Result<()> {
    begin_with_other_code(bench, device)?;
    // A version is the user's text, and must come back as it went in.
    let version = r#"2"\<b>"#;
    let mut largest_code = bench.build.code.clone();
    largest_code.resize(CODE.len(), 0x5A);
    let image = bench.sign(version, &largest_code)?;
    install(device, &image)?;

    let client = &device.client;
    client.wait_for("the new version", |status| status.version == version)?;
    // On a busy machine the trial can be over already.
    let change = client.send("POST", "/api/nodes/beacon/start", b"")?;
    if client.status()?.update == "trial" {
        change.expect(409, "update is in progress")?;
    }
    wait_for_image(device, version, "confirmed")?;
    let status = device.boot()?;
    ensure!(
        status.version == version && status.update == "confirmed",
        "{status:?}"
    );
    ensure!(device.read_flash(ACTIVE)?.starts_with(&image));
    wait_for_image(device, version, "confirmed").map(drop)
}

fn rolls_back(bench: &Bench, device: &mut Device, code: &[u8]) -> Result<()> {
    let before = device.read_flash(ACTIVE)?;
    install(device, &bench.sign(NEW_VERSION, code)?)?;
    wait_for_image(device, FACTORY_VERSION, "rolled-back")?;
    ensure!(
        device.read_flash(ACTIVE)? == before,
        "the old image came back changed"
    );
    Ok(())
}

pub fn an_unhealthy_update_rolls_back(bench: &Bench, device: &mut Device) -> Result<()> {
    rolls_back(
        bench,
        device,
        &bench
            .broken
            .as_ref()
            .context("this board runs no update")?
            .code,
    )?;
    install(device, &bench.sign("3", &bench.build.code)?)?;
    wait_for_image(device, "3", "confirmed").map(drop)
}

pub fn an_update_that_never_starts_rolls_back(bench: &Bench, device: &mut Device) -> Result<()> {
    const BRANCH_TO_SELF: [u8; 2] = [0xFE, 0xE7];
    const FLASH_BASE: u32 = 0x8000_0000;

    let mut code = bench.build.code.clone();
    let reset_handler = u32::from_le_bytes(code[4..8].try_into()?) & !1;
    let offset = reset_handler - FLASH_BASE - CODE.start;
    code[offset as usize..][..2].copy_from_slice(&BRANCH_TO_SELF);
    rolls_back(bench, device, &code)
}

pub fn a_power_cut_during_the_trial_rolls_back(bench: &Bench, device: &mut Device) -> Result<()> {
    install(device, &bench.sign(NEW_VERSION, &bench.build.code)?)?;
    // Watching the flash finds the trial's beginning, where a probe that the reset swallowed would
    // use up half of it.
    eventually("the swap to end", || {
        ensure!(swap_progress(device)? == SWAP_STEPS);
        Ok(())
    })?;
    let status = device.boot()?;
    ensure!(
        status.version == FACTORY_VERSION && status.update == "rolled-back",
        "{status:?}"
    );
    Ok(())
}

pub fn a_power_cut_during_the_upload_leaves_the_old_image(
    bench: &Bench,
    device: &mut Device,
) -> Result<()> {
    let image = bench.sign(NEW_VERSION, &bench.build.code)?;
    device.client.start_ota()?;
    let _upload = device.client.upload_half(&image)?;
    eventually("the upload to reach the flash", || {
        ensure!(
            device
                .read_flash(SPARE)?
                .starts_with(&image[..image.len() / 4])
        );
        Ok(())
    })?;
    let status = device.boot()?;
    ensure!(
        status.version == FACTORY_VERSION && status.update == "confirmed",
        "{status:?}"
    );
    install(device, &image)?;
    wait_for_image(device, NEW_VERSION, "confirmed").map(drop)
}

pub fn power_cuts_during_the_swap_leave_the_new_image(
    bench: &Bench,
    device: &mut Device,
) -> Result<()> {
    let image = bench.sign(NEW_VERSION, &bench.build.code)?;
    // The swap works down from the last sector, so it comes to the code in its last steps.
    let first_step_in_code = SWAP_STEPS - 2 * image.len() / SECTOR as usize;
    let cuts = [1, first_step_in_code, first_step_in_code + 10];
    // On a busy machine a cut can come too late. That would prove nothing, so it all begins again.
    let steps = eventually("every cut to fall inside a swap", || {
        begin_with_other_code(bench, device)?;
        install(device, &image)?;
        let mut steps = Vec::new();
        for step in cuts {
            let start = Instant::now();
            while swap_progress(device)? < step {
                ensure!(
                    start.elapsed() < PATIENCE,
                    "the swap does not reach step {step}"
                );
                thread::sleep(Duration::from_millis(1));
            }
            device.cut_power();
            let reached = swap_progress(device)?;
            ensure!(reached < SWAP_STEPS, "the swap was over");
            steps.push(reached);
            device.switch_on()?;
        }
        Ok(steps)
    })?;
    wait_for_image(device, NEW_VERSION, "confirmed")?;
    ensure!(device.read_flash(ACTIVE)?.starts_with(&image));
    println!("    the power was cut after steps {steps:?} of {SWAP_STEPS}");
    Ok(())
}

fn swap_progress(device: &Device) -> Result<usize> {
    let state = device.read_flash(STATE)?;
    Ok(state[STATE_PREFIX_BYTES..]
        .iter()
        .take_while(|note| **note != ERASED)
        .count())
}
