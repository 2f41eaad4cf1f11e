//! Repeats a test under many seeded schedules and faults.

use std::cell::{Cell, RefCell};

use chancery::test_hooks::Declaration;
use embassy_time::Duration;
use oorandom::Rand32;

use crate::clock::now;
use crate::isolation::{self, Exploration, Verdict};
use crate::machine::Machine;
use crate::sim::Sim;
use crate::tamper::{self, Misbehaviour};
use crate::watch::Watched;
use crate::{run, seed};

/// Faults come at the device's idle moments, one in so many. Each run draws a rate, as a test with
/// one long wait needs a high one, and a busy test a low one if its end is to see any.
const IDLE_MOMENTS_A_FAULT: [u32; 8] = [1, 1, 1, 2, 4, 8, 32, 128];
const MOST_FAULTS: u32 = 4;

thread_local! {
    /// How often this test has called `explore`. A child process passes over the earlier calls.
    static CALLS: Cell<u32> = const { Cell::new(0) };
}

/// Runs `body` once for each seed below `runs`, each time in a process of its own.
///
/// Call it in a plain `#[test]`, whose code up to the call is run again in each process. Each run
/// has a seeded schedule, and up to four faults of the kinds that the graph declares it can
/// survive. The promises on order and status are checked throughout. With `CHANCERY_SEED` set, only
/// that run is made.
///
/// ```
/// use chancery::{Supervisor, TaskNode, supervisor_graph};
/// use embassy_time::Timer;
///
/// supervisor_graph! { node MODEM = Terminate, task: modem, restart: on_failure; }
/// # async fn modem(node: &'static TaskNode) { node.wait_shutdown().await }
///
/// # fn main() {
/// chancery_sim::explore(20, async |sim| {
///     Supervisor::new(&GRAPH).start(sim.spawner()).await.unwrap();
///     Timer::after_secs(10).await;
///     sim.stop_faults();
///     MODEM.wait_up().await;
/// });
/// # }
/// ```
///
/// # Panics
///
/// At the first run that fails, giving its seed; and if `runs` is 0.
#[track_caller]
pub fn explore(runs: u64, body: impl AsyncFnOnce(Sim) + 'static) {
    assert!(runs > 0, "`explore` needs at least one run");
    // The harness names a test's thread after the test.
    let name: String = std::thread::current().name().unwrap_or_default().into();
    let call: u32 = CALLS.replace(CALLS.get() + 1);
    if isolation::is_child_for(&name) {
        if !isolation::is_child_for_call(call) {
            return;
        }
        let test = move || {
            run(async move |sim| {
                Machine::current().explorer.begin(sim);
                body(sim).await;
            });
        };
        isolation::report_to_parent(std::panic::AssertUnwindSafe(test));
    }
    let seeds = match seed::from_environment().unwrap_or_else(|error| panic!("{error}")) {
        Some(seed) => seed..=seed,
        None => 0..=runs - 1,
    };
    for seed in seeds {
        match isolation::run_in_child(&name, Some(Exploration { call, seed })) {
            Ok(Verdict::Passed) => {}
            Ok(Verdict::Panicked(problem)) | Err(problem) => {
                panic!("{problem}\nreplay this run with CHANCERY_SEED={seed}")
            }
        }
    }
}

#[derive(Default)]
pub(crate) struct Explorer {
    /// Apart from the schedule's, so that a seed's faults do not depend on the number of cores.
    dice: RefCell<Option<Rand32>>,
    idle_moments_a_fault: Cell<u32>,
    faults_left: Cell<u32>,
    /// The node and the misbehaviour of each fault so far.
    injected: RefCell<Vec<(&'static Watched, Misbehaviour)>>,
}

impl Explorer {
    fn begin(&'static self, sim: Sim) {
        self.dice
            .replace(sim.seed().map(|seed| Rand32::new_inc(seed, 1)));
        let rate = self.roll(IDLE_MOMENTS_A_FAULT.len() as u32).unwrap_or(0);
        self.idle_moments_a_fault
            .set(IDLE_MOMENTS_A_FAULT[rate as usize]);
        self.faults_left.set(MOST_FAULTS);
        Machine::current().watch.checks_promises.set(true);
        sim.on_failure(|| {
            let injected = self.injected.borrow();
            let each = injected
                .iter()
                .map(|(watched, how)| format!("{} {how:?}", watched.node.name));
            format!("injected: [{}]", each.collect::<Vec<String>>().join(", "))
        });
    }

    fn roll(&self, sides: u32) -> Option<u32> {
        Some(self.dice.borrow_mut().as_mut()?.rand_range(0..sides))
    }

    /// Time is about to pass for `idle`. Returns whether a fault has struck on the way.
    pub(crate) fn strike_within(&self, machine: &Machine, idle: Duration) -> bool {
        let Some((delay, watched, how)) = self.plan_fault(machine, idle) else {
            return false;
        };
        machine.advance_to(now() + delay);
        self.faults_left.update(|left| left - 1);
        self.injected.borrow_mut().push((watched, how));
        tamper::inject(watched.node, Some(how));
        true
    }

    fn plan_fault(
        &self,
        machine: &Machine,
        idle: Duration,
    ) -> Option<(Duration, &'static Watched, Misbehaviour)> {
        if self.faults_left.get() == 0 || self.roll(self.idle_moments_a_fault.get())? != 0 {
            return None;
        }
        let mut options: Vec<(&'static Watched, Misbehaviour)> = Vec::new();
        for watched in machine.watch.nodes() {
            // A stop may never come, so a node that would ignore one is open to other faults.
            let present = watched.misbehaviour.get();
            if watched.has_run.get() && present.is_none_or(|it| it == Misbehaviour::IgnoreStop) {
                let others = survivable(&watched.declared).filter(|&how| Some(how) != present);
                options.extend(others.map(|how| (watched, how)));
            }
        }
        let choice: u32 = self.roll(options.len().max(1) as u32)?;
        let &(watched, how) = options.get(choice as usize)?;
        // From the wait's very start to its very end, where the fault races with a timer.
        Some((idle / 4 * self.roll(5)?, watched, how))
    }
}

fn survivable(node: &Declaration) -> impl Iterator<Item = Misbehaviour> {
    let all = [
        node.survives_failure.then_some(Misbehaviour::Fail),
        (node.survives_failure && node.is_watched).then_some(Misbehaviour::Hang),
        node.is_killable.then_some(Misbehaviour::IgnoreStop),
    ];
    all.into_iter().flatten()
}

impl Sim {
    /// Has [`explore`] inject no more faults, and heals those that have not struck yet, so that the
    /// test can go on to check that the device recovers.
    pub fn stop_faults(self) {
        let explorer: &Explorer = &Machine::current().explorer;
        explorer.faults_left.set(0);
        let injected: Vec<(&Watched, Misbehaviour)> = explorer.injected.borrow().clone();
        for (watched, _) in injected {
            self.heal(watched.node);
        }
    }
}
