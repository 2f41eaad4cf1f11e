//! What a scenario does with the cores of one execution.

use std::cell::{Cell, RefCell};
use std::panic::Location;
use std::rc::Rc;

use chancery::Supervisor;
use embassy_executor::Spawner;

use crate::{clock, witness};

pub const CORE_0: Spawner = Spawner::of_core(0);
pub const CORE_1: Spawner = Spawner::of_core(1);
pub const CORE_2: Spawner = Spawner::of_core(2);

#[derive(Default)]
pub struct Board {
    /// Where each task that has yet to return was spawned.
    unfinished: Rc<RefCell<Vec<&'static Location<'static>>>>,
    has_raced: Cell<bool>,
}

impl Board {
    /// One execution.
    pub fn play(scenario: fn(&Self)) {
        let board = Self::default();
        scenario(&board);
        assert!(board.has_raced.get(), "the scenario has no race");
        witness::look_away();
        embassy_executor::drop_tasks();
    }

    /// Queues a task that must return by the end of the race.
    #[track_caller]
    pub fn spawn(&self, core: Spawner, task: impl Future + 'static) {
        let (unfinished, place) = (self.unfinished.clone(), Location::caller());
        unfinished.borrow_mut().push(place);
        core.spawn_future(async move {
            task.await;
            let mut unfinished = unfinished.borrow_mut();
            let position = unfinished.iter().position(|&other| other == place);
            unfinished.remove(position.expect("it was listed"));
        });
    }

    /// Runs a task to its end, before or after the race, and whatever else is queued.
    #[track_caller]
    pub fn run(&self, core: Spawner, task: impl Future + 'static) {
        self.spawn(core, task);
        embassy_executor::settle();
        let is_done = !self.unfinished.borrow().contains(&Location::caller());
        assert!(is_done, "the task has not returned");
    }

    /// Gives the graph core 0 as its default executor, where its reconciler then runs.
    pub fn attach<const N: usize>(&self, supervisor: Supervisor<N>) {
        self.run(CORE_0, async move { supervisor.attach(CORE_0) });
    }

    /// [`Self::attach`], and starts it.
    pub fn start<const N: usize>(&self, supervisor: Supervisor<N>) {
        self.run(CORE_0, async move {
            supervisor.try_start(CORE_0).await.unwrap();
        });
    }

    /// [`Self::attach`], and leaves [`Supervisor::run`] running on `core`.
    pub fn supervise<const N: usize>(&self, supervisor: Supervisor<N>, core: Spawner) {
        self.attach(supervisor);
        core.spawn_future(async move { supervisor.run(core).await });
        embassy_executor::settle();
    }

    /// Runs that many cores in parallel until all sleep, with every task done and no timer set.
    pub fn race(&self, cores: usize) {
        assert!(!self.has_raced.replace(true), "a scenario has one race");
        witness::stock_up();
        embassy_executor::race(cores);
        if let Some(place) = self.unfinished.borrow().first() {
            panic!("every core sleeps, but the task from {place} has not returned");
        }
        assert!(!clock::has_timer(), "every core sleeps, with a timer set");
    }
}
