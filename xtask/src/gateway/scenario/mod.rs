//! What a gateway must do, tried from outside. Each scenario has a new device of its own.

mod control;
mod load;
pub mod page;
mod recovery;
mod refusals;
mod updates;

use std::sync::Mutex;
use std::thread;
use std::time::Instant;

use anyhow::{Result, anyhow, ensure};

use super::board::Board::{self, An521, Host, HostUsb};
use super::board::{Build, Variant};
use super::client::Status;
use super::device::{Device, Ports};
use super::image;
use super::secrets::Secrets;
use crate::tally::Tally;

/// Scenarios mostly wait for the device's timers, so even two cores can run a few at once.
const AT_ONCE: usize = 3;

struct Scenario {
    name: &'static str,
    boards: &'static [Board],
    run: fn(&Bench, &mut Device) -> Result<()>,
}

macro_rules! scenarios {
    ($($module:ident::$name:ident on $($board:ident),+;)*) => {
        &[$(Scenario { name: stringify!($name), boards: &[$($board),+], run: $module::$name }),*]
    };
}

const SCENARIOS: &[Scenario] = scenarios! {
    load::a_thousand_requests_outlast_restarts_and_sleep on An521, Host;
    page::the_page_shows_and_controls_the_graph on Host;
    load::the_pool_grows_under_load_and_shrinks_after_it on An521, Host;
    load::slow_and_silent_clients_cannot_hold_the_pool on An521, Host;
    control::the_graph_boots_in_order_and_is_reported on An521, Host, HostUsb;
    control::nodes_and_profiles_follow_commands on An521, Host;
    control::no_command_cuts_the_client_off on An521, Host, HostUsb;
    control::random_commands_leave_a_device_that_recovers on An521, Host;
    refusals::a_change_needs_the_token_and_its_method on An521, Host;
    refusals::a_device_without_an_identity_accepts_no_change on Host;
    refusals::bad_requests_are_refused_and_change_nothing on An521, Host;
    refusals::bad_images_are_refused_and_change_nothing on An521, Host;
    recovery::failed_and_stalled_nodes_are_restarted on An521, Host;
    recovery::a_hang_on_the_main_executor_resets_the_board_and_is_named on An521, Host;
    recovery::a_hang_on_the_tier_resets_the_board_and_is_named on An521;
    recovery::a_hang_on_core_1_resets_the_board_and_is_named on An521;
    updates::an_update_goes_through_and_survives_a_power_cycle on An521, Host, HostUsb;
    updates::an_unhealthy_update_rolls_back on An521;
    updates::an_update_that_never_starts_rolls_back on An521;
    updates::a_power_cut_during_the_trial_rolls_back on An521, Host;
    updates::a_power_cut_during_the_upload_leaves_the_old_image on An521, Host;
    updates::power_cuts_during_the_swap_leave_the_new_image on An521;
};

/// The firmware and the secrets for one board's scenarios. The user's own secrets are never touched.
struct Bench {
    board: Board,
    build: Build,
    /// The same with a broken sensor, on the board that runs what is in its flash.
    broken: Option<Build>,
    secrets: Secrets,
}

impl Bench {
    fn new(board: Board) -> Result<Self> {
        Ok(Self {
            board,
            broken: (board == An521)
                .then(|| board.build(Variant::BrokenSensor))
                .transpose()?,
            build: board.build(Variant::Normal)?,
            secrets: Secrets::throwaway()?,
        })
    }

    /// A new device, switched on, that has `build` from the factory.
    fn device(&self, build: &Build) -> Result<Device> {
        let mut device = Device::new(self.board, build, &self.secrets, Ports::default())?;
        device.boot()?;
        Ok(device)
    }

    fn healthy_device(&self) -> Result<Device> {
        let device = self.device(&self.build)?;
        device
            .client
            .wait_for("the graph to come up", Status::is_all_up)?;
        Ok(device)
    }

    fn sign(&self, version: &str, code: &[u8]) -> Result<Vec<u8>> {
        image::sign(self.board, version, code, &self.secrets)
    }

    fn run(&self, scenario: &Scenario) -> Result<()> {
        let mut device = self.healthy_device()?;
        let outcome = (scenario.run)(self, &mut device);
        // A panic resets the device, after which it could pass for one that had recovered.
        match (outcome, device.console()) {
            (outcome, console) if !console.contains("panicked") => outcome,
            (outcome, console) => Err(anyhow!("the device printed: {console}\n{outcome:?}")),
        }
    }
}

/// Runs the scenarios for `boards` that have `filter` in their names.
pub fn run(boards: &[Board], filter: &str, tally: &mut Tally) -> Result<()> {
    let chosen = |board: Board| {
        let applies = move |scenario: &&Scenario| {
            scenario.boards.contains(&board) && scenario.name.contains(filter)
        };
        SCENARIOS.iter().filter(applies)
    };
    let benches: Vec<Bench> = (boards.iter().copied())
        .filter(|board| chosen(*board).next().is_some())
        .map(Bench::new)
        .collect::<Result<_>>()?;
    ensure!(
        !benches.is_empty(),
        "no scenario has {filter:?} in its name"
    );

    let jobs = benches
        .iter()
        .flat_map(|bench| chosen(bench.board).map(move |scenario| (bench, scenario)));
    let (jobs, tally) = (Mutex::new(jobs), Mutex::new(tally));
    let next_job = || jobs.lock().expect("no holder panics").next();
    thread::scope(|scope| {
        for _ in 0..AT_ONCE {
            scope.spawn(|| {
                while let Some((bench, scenario)) = next_job() {
                    let start = Instant::now();
                    let outcome = bench.run(scenario);
                    let (board, seconds) = (bench.board.feature(), start.elapsed().as_secs());
                    let name = format!("{board}: {} ({seconds} s)", scenario.name);
                    tally
                        .lock()
                        .expect("no holder panics")
                        .record(&name, outcome);
                }
            });
        }
    });
    Ok(())
}
