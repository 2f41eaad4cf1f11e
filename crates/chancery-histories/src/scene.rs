//! Everything that is known while one history runs.
//!
//! Any call into the runtime may switch to another core or tier, so no borrow is held across one.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::VecDeque;
use std::task::Waker;

use chancery::TaskNode;
use chancery_sim::{Executor, Sim};
use embassy_time::{Duration, Instant};

use crate::calls::HeldLease;
use crate::catalogue;
use crate::counts::Counts;
use crate::graphs::{RIGS, Rig};
use crate::history::{History, Place, Poke, Setting, Start, Stop};
use crate::intent::{Candidates, Request};
use crate::shape::{Millis, Shape};

const DIARY_LINES: usize = 80;

thread_local! {
    static SCENE: OnceCell<&'static Scene> = const { OnceCell::new() };
}

pub fn scene() -> &'static Scene {
    SCENE.with(|scene| *scene.get().expect("a history is running"))
}

pub fn millis(millis: Millis) -> Duration {
    Duration::from_millis(millis.into())
}

/// Where a node's worker says that it is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Life {
    #[default]
    Gone,
    Active,
    Paused,
}

/// What a node's worker has said about itself, and what it is to do.
#[derive(Default)]
pub struct Record {
    pub life: Cell<Life>,
    /// Counts its runs, and so names the latest.
    pub run: Cell<u32>,
    /// Counts its runs and its resumptions.
    pub activations: Cell<u32>,
    pub active_since: Cell<Option<Instant>>,
    /// It has done all that its dependents wait for.
    pub is_up: Cell<bool>,
    /// It has been up since it began or resumed.
    pub has_come_up: Cell<bool>,
    pub came_up_in: Cell<u64>,
    /// Its last run returned or acknowledged, unasked and without an error.
    pub ended_by_itself: Cell<bool>,
    /// The last moment in which it stopped being up by its own doing.
    pub lapsed_in: Cell<Option<u64>>,
    pub heard_stop_at: Cell<Option<Instant>>,
    pub hung_at: Cell<Option<Instant>>,
    pub keeps_beating: Cell<bool>,
    /// It is up and waits for a job, a poke or a stop.
    pub is_idle: Cell<bool>,
    /// An error that no audit has found in its status yet.
    pub unseen_error: Cell<Option<u8>>,
    pub misdeeds: Misdeeds,
    /// The providers' runs from which its handle and its parcel came.
    pub supplied_by: Cell<[Option<u32>; 2]>,
    pub leases: Cell<u32>,

    pub start: Cell<Start>,
    pub stop: Cell<Stop>,
    pub poke: Cell<Option<Poke>>,
    pub waker: Cell<Option<Waker>>,
}

/// What a worker has ever done that could justify a fault.
#[derive(Default)]
pub struct Misdeeds {
    pub errors: RefCell<Vec<u8>>,
    pub hung: Cell<bool>,
    pub started_late: Cell<bool>,
    pub stopped_late: Cell<bool>,
    pub exited: Cell<bool>,
}

impl Misdeeds {
    pub fn are_none(&self) -> bool {
        let flags = [
            &self.hung,
            &self.started_late,
            &self.stopped_late,
            &self.exited,
        ];
        self.errors.borrow().is_empty() && !flags.into_iter().any(Cell::get)
    }
}

pub struct Scene {
    pub sim: Sim,
    pub setting: Setting,
    pub shape: Shape,
    pub rig: Rig,
    pub records: Vec<Record>,
    /// For each node, all that depend on it, directly or not.
    pub dependents: Vec<Vec<usize>>,
    pub intents: RefCell<Candidates>,
    pub leases: RefCell<VecDeque<HeldLease>>,
    pub counts: RefCell<Counts>,
    /// Control requests that the application's own loop has yet to receive, oldest first.
    pub undelivered: RefCell<Vec<(usize, bool)>>,
    /// Those that it has received since the last audit.
    pub last_delivered: RefCell<Vec<(usize, bool)>>,
    /// Calls whose tasks have not been polled yet.
    pub unissued: Cell<usize>,
    pub calls_in_flight: Cell<u32>,
    /// Counts whatever can change the outcome of a call that is waiting.
    pub disturbances: Cell<u64>,
    pub disturbances_before_moment: Cell<u64>,
    /// Counts the calms. Each ends every stall.
    pub calms: Cell<u32>,
    pub parcels: Cell<u32>,
    pub jobs_sent: Cell<u64>,
    /// Counts the diary's lines, kept or not.
    pub happenings: Cell<u64>,
    diary: RefCell<VecDeque<String>>,
    moment: Cell<(u64, Instant)>,
    burning: Cell<u32>,
}

impl Scene {
    pub fn install(sim: Sim, history: &History) -> &'static Self {
        let shape: Shape = catalogue::shape(history.graph);
        let scene: &'static Self = Box::leak(Box::new(Self {
            sim,
            setting: history.setting.clone(),
            rig: RIGS[history.graph](),
            records: shape.nodes.iter().map(|_| Record::default()).collect(),
            dependents: all_dependents(&shape),
            intents: RefCell::new(Candidates::new(&shape)),
            shape,
            leases: RefCell::default(),
            counts: RefCell::default(),
            undelivered: RefCell::default(),
            calls_in_flight: Cell::default(),
            disturbances: Cell::default(),
            calms: Cell::default(),
            last_delivered: RefCell::default(),
            unissued: Cell::default(),
            disturbances_before_moment: Cell::default(),
            parcels: Cell::default(),
            jobs_sent: Cell::default(),
            happenings: Cell::default(),
            diary: RefCell::default(),
            moment: Cell::new((0, Instant::now())),
            burning: Cell::default(),
        }));
        SCENE.with(|slot| _ = slot.set(scene));
        sim.on_failure(|| Vec::from(scene.diary.take()).join("\n"));
        scene
    }

    pub fn indices(&self) -> std::ops::Range<usize> {
        0..self.records.len()
    }

    pub fn node(&self, index: usize) -> &'static TaskNode {
        self.rig.fittings[index].node
    }

    pub fn index_of(&self, node: &TaskNode) -> usize {
        let index: Option<usize> = self.indices().find(|&index| self.node(index) == node);
        index.expect("one graph runs in a process")
    }

    pub fn executor(&self, place: Place) -> Executor {
        match place {
            0 => self.sim.nth_core(0),
            1 | 2 => self.sim.tier(place as u8),
            3 => self.sim.core(),
            _ => self.sim.core().tier(1),
        }
    }

    /// Adds a line to what is printed after a failure.
    pub fn note(&self, text: std::fmt::Arguments<'_>) {
        self.happenings.update(|count| count + 1);
        let mut diary = self.diary.borrow_mut();
        if diary.len() == DIARY_LINES {
            diary.pop_front();
        }
        diary.push_back(format!("{:>12} us  {text}", Instant::now().as_micros()));
    }

    pub fn disturb(&self) {
        self.moment();
        self.disturbances.update(|count| count + 1);
    }

    pub fn request(&self, request: Request, is_optional: bool) {
        self.disturb();
        self.intents
            .borrow_mut()
            .add(&self.shape, request, is_optional);
    }

    /// Names the present stretch of activity. Within one, news may still be on its way between
    /// executors; it ends when they are all idle, which they must be for time to pass unburnt.
    pub fn moment(&self) -> u64 {
        let (moment, last_seen) = self.moment.get();
        self.moment.set((moment, Instant::now()));
        if last_seen != Instant::now() && self.burning.get() == 0 {
            self.end_moment();
        }
        self.moment.get().0
    }

    pub fn end_moment(&self) {
        self.moment
            .update(|(moment, _)| (moment + 1, Instant::now()));
        self.disturbances_before_moment.set(self.disturbances.get());
        self.intents.borrow_mut().end_moment();
    }

    pub fn burn(&self, duration: Duration) {
        self.moment();
        self.burning.update(|count| count + 1);
        chancery_sim::burn(duration);
        self.moment();
        self.burning.update(|count| count - 1);
    }
}

fn all_dependents(shape: &Shape) -> Vec<Vec<usize>> {
    let mut dependents: Vec<Vec<usize>> = vec![Vec::new(); shape.nodes.len()];
    for (index, node) in shape.nodes.iter().enumerate().rev() {
        dependents[index].sort_unstable();
        dependents[index].dedup();
        let above: Vec<usize> = [&[index][..], &dependents[index]].concat();
        node.deps
            .iter()
            .for_each(|&dep| dependents[dep].extend(&above));
    }
    dependents
}
