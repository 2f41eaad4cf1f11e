//! The one worker behind every node. It does as it is told, and says what happens to it.

use std::future::{pending, poll_fn};
use std::task::Poll;

use chancery::{ResourceGate, TaskNode};
use embassy_futures::select::{Either, Either3, select, select3};
use embassy_time::{Duration, Instant, Timer};

use crate::audit::{order, outside_critical_section};
use crate::calls::{self, HeldLease};
use crate::counts::{Counter, count};
use crate::graphs::Fittings;
use crate::history::{Patience, Poke, Start, StartEnding, Stop, StopManner};
use crate::resources::{Handle, Parcel};
use crate::scene::{Life, Record, Scene, millis, scene};
use crate::shape::{Body, Millis, Mode, Node, WATCHDOG};

const START_ERROR: u8 = 100;
const STOP_ERROR: u8 = 101;
const SLOW_DROP: Duration = Duration::from_micros(100);
/// A delay that leaves less of a limit than this may overrun it: jobs and slow drops take time too.
pub const MARGIN: Millis = 200;

enum Ending {
    Asked,
    Error(u8),
    Finished,
    BowedOut,
}

struct Worker {
    scene: &'static Scene,
    index: usize,
    node: &'static TaskNode,
    shape: &'static Node,
    record: &'static Record,
    fittings: &'static Fittings,
    has_provided: bool,
    /// The record no longer speaks of this run.
    has_left: bool,
    drops_slowly: bool,
    leases: Vec<HeldLease>,
}

pub async fn work(
    node: &'static TaskNode,
    handle: Option<Handle>,
    parcel: Option<Parcel>,
) -> Result<(), u8> {
    let supplied_by = [handle.map(|it| it.run), parcel.as_ref().map(|it| it.run)];
    let mut worker: Worker = Worker::begin(node, supplied_by);
    loop {
        let ending: Ending = match worker.come_up().await {
            Some(ending) => ending,
            None => worker.serve().await,
        };
        if let Some(result) = worker.end(ending).await {
            worker.leave(&result);
            return result;
        }
        worker.pause().await;
    }
}

impl Worker {
    fn begin(node: &'static TaskNode, supplied_by: [Option<u32>; 2]) -> Self {
        let scene: &'static Scene = scene();
        let index: usize = scene.index_of(node);
        let record: &Record = &scene.records[index];
        assert_eq!(
            record.life.get(),
            Life::Gone,
            "P4: {} runs twice",
            node.name
        );
        record.run.update(|run| run + 1);
        record.supplied_by.set(supplied_by);
        let worker = Self {
            scene,
            index,
            node,
            shape: &scene.shape.nodes[index],
            record,
            fittings: &scene.rig.fittings[index],
            has_provided: false,
            has_left: false,
            drops_slowly: false,
            leases: Vec::new(),
        };
        worker.activate("begins");
        worker
    }

    fn say(&self, text: impl std::fmt::Display) {
        outside_critical_section("a worker");
        self.scene.note(format_args!("{} {text}", self.node.name));
    }

    fn activate(&self, how: &str) {
        self.say(how);
        order::check_beginning(self.scene, self.index);
        count(Counter::Activations);
        let record: &Record = self.record;
        record.life.set(Life::Active);
        record.activations.update(|count| count + 1);
        record.active_since.set(Some(Instant::now()));
        record.has_come_up.set(false);
        record.ended_by_itself.set(false);
        record.heard_stop_at.set(None);
        record.poke.set(None);
        if !self.shape.is_slow_to_start() {
            self.mark_up();
        }
    }

    fn mark_up(&self) {
        self.record.is_up.set(true);
        self.record.has_come_up.set(true);
        self.record.came_up_in.set(self.scene.moment());
    }

    fn lapse(&self) {
        self.scene.disturb();
        if self.record.is_up.replace(false) {
            self.record.lapsed_in.set(Some(self.scene.moment()));
        }
    }

    fn may(&self, is_survivable: bool) -> bool {
        is_survivable || self.scene.setting.reckless
    }

    fn may_fail(&self) -> bool {
        self.shape.body != Body::Spawn && self.may(self.shape.survives_failure())
    }

    /// A worker that was told to take too long, and may not, takes no time.
    fn permitted(
        &self,
        delay: Option<Millis>,
        limit: Millis,
        is_survivable: bool,
        misdeed: &std::cell::Cell<bool>,
    ) -> Option<Millis> {
        if delay.is_some_and(|delay| delay + MARGIN <= limit) {
            return delay;
        }
        if !self.may(is_survivable) {
            return Some(0);
        }
        misdeed.set(true);
        delay
    }

    async fn until<T>(&self, mut condition: impl FnMut() -> Option<T>) -> T {
        poll_fn(|context| {
            outside_critical_section("a worker");
            self.record.waker.set(Some(context.waker().clone()));
            condition().map_or(Poll::Pending, Poll::Ready)
        })
        .await
    }

    async fn stall(&self, delay: Option<Millis>) {
        let calms: u32 = self.scene.calms.get();
        match delay {
            Some(0) => {}
            Some(delay) => Timer::after(millis(delay)).await,
            None => {
                self.until(|| (self.scene.calms.get() != calms).then_some(()))
                    .await
            }
        }
    }

    async fn asked_to_stop(&self) {
        match self.shape.body {
            Body::Cancel => pending().await,
            Body::Task | Body::Spawn => self.node.wait_shutdown().await,
        }
    }

    /// Returns early if the run is to end.
    async fn come_up(&mut self) -> Option<Ending> {
        let Start {
            delay,
            deaf,
            ending,
        } = self.record.start.get();
        if self.shape.handle_is_undeclared {
            self.provide_handle();
        }
        if self.shape.is_slow_to_start() && !self.has_provided {
            let is_spawned: bool = self.shape.body == Body::Spawn;
            let limit: Millis = self.shape.start_limit();
            let late = &self.record.misdeeds.started_late;
            let delay = self.permitted(delay, limit, self.shape.survives_failure(), late);
            // A spawned task cannot be dropped, so it has to listen.
            if deaf && !is_spawned {
                self.stall(delay).await;
            } else if let Either::First(()) = select(self.asked_to_stop(), self.stall(delay)).await
            {
                return Some(Ending::Asked);
            }
        }
        if ending == StartEnding::Fails && self.may_fail() {
            return Some(Ending::Error(START_ERROR));
        }
        self.provide();
        let finishes: bool = ending == StartEnding::Finishes;
        (finishes && self.may(self.shape.survives_exit())).then_some(Ending::Finished)
    }

    fn provide_handle(&self) {
        if let Some(slot) = self.fittings.handle.filter(|_| !self.has_provided) {
            slot.provide(Handle {
                run: self.record.run.get(),
            });
        }
    }

    fn provide(&mut self) {
        self.say("comes up");
        self.mark_up();
        if self.shape.declares_handle() {
            self.provide_handle();
        }
        // After a pause too, as a consumer has probably taken the last one.
        if let Some(slot) = self.fittings.parcel.filter(|slot| !slot.is_filled()) {
            slot.provide(Parcel::new(self.record.run.get()));
        }
        self.has_provided = true;
        if self.shape.body != Body::Cancel {
            self.node.set_ready();
        }
    }

    /// Returns a job, or `None` when asked to stop.
    async fn next_job(&self) -> Option<Millis> {
        match self.fittings.jobs {
            Some(jobs) => jobs.receive(self.node).await,
            None => {
                self.asked_to_stop().await;
                None
            }
        }
    }

    /// Runs take turns at the two ways to satisfy a watchdog.
    async fn satisfy_watchdog(&self) {
        let beats: bool = self.shape.watchdog && self.record.run.get().is_multiple_of(2);
        self.record.keeps_beating.set(beats);
        if !beats {
            return self.node.unwatched(pending()).await;
        }
        loop {
            self.node.beat();
            Timer::after(millis(WATCHDOG / 2)).await;
        }
    }

    async fn serve(&mut self) -> Ending {
        loop {
            let poked = self.until(|| self.record.poke.take());
            self.record.is_idle.set(true);
            let news = select3(self.next_job(), poked, self.satisfy_watchdog()).await;
            self.record.is_idle.set(false);
            match news {
                Either3::First(None) => return Ending::Asked,
                Either3::First(Some(job)) => {
                    self.say("takes a job");
                    count(Counter::Jobs);
                    self.stall(Some(job)).await;
                }
                Either3::Second(poke) => {
                    if let Some(ending) = self.obey(poke).await {
                        return ending;
                    }
                }
                Either3::Third(()) => unreachable!("it never ends"),
            }
        }
    }

    async fn obey(&mut self, poke: Poke) -> Option<Ending> {
        let shape: &Node = self.shape;
        let has_node: bool = shape.body != Body::Cancel;
        let may_exit: bool = self.may(shape.survives_exit());
        let survives_hang =
            shape.survives_overrun() && (!shape.watchdog || shape.survives_failure());
        match poke {
            Poke::Fail(code) if self.may_fail() => return Some(Ending::Error(code)),
            Poke::Finish if may_exit => return Some(Ending::Finished),
            Poke::BowOut if may_exit && has_node => return Some(Ending::BowedOut),
            Poke::Hang if self.may(survives_hang) => self.hang().await,
            // Taking it back before the graph has heard of it is the same as being late.
            Poke::ClearReady
                if has_node && self.node.status().state == chancery::State::Running =>
            {
                self.say("clears ready");
                self.lapse();
                self.node.clear_ready();
            }
            Poke::SetReady if !self.record.is_up.get() => {
                self.say("sets ready");
                self.scene.disturb();
                self.mark_up();
                self.node.set_ready();
            }
            Poke::Call(call) if calls::suits_a_worker(self.scene, call) => {
                self.say(format_args!("calls {call:?}"));
                let call = calls::make(self.scene, call, Patience::Endless, Some(self.index));
                self.leases.extend(self.node.unwatched(call).await);
            }
            Poke::ReleaseLeases => self.leases.clear(),
            _ => {}
        }
        None
    }

    async fn hang(&self) {
        self.say("hangs");
        self.scene.disturb();
        self.record.misdeeds.hung.set(true);
        self.record.misdeeds.stopped_late.set(true);
        self.record.hung_at.set(Some(Instant::now()));
        self.stall(None).await;
        self.record.hung_at.set(None);
    }

    /// Returns the run's result, or `None` if it is to pause.
    async fn end(&mut self, ending: Ending) -> Option<Result<(), u8>> {
        if let Ending::Asked = ending {
            return self.stop().await;
        }
        self.lapse();
        if let Ending::Error(code) = ending {
            return Some(Err(code));
        }
        self.say("ends unasked");
        self.record.ended_by_itself.set(true);
        self.record.misdeeds.exited.set(true);
        match ending {
            Ending::BowedOut if self.shape.mode == Mode::Pause => return None,
            Ending::BowedOut if self.shape.body == Body::Task => self.node.ack_dropped(),
            _ => {}
        }
        Some(Ok(()))
    }

    async fn stop(&mut self) -> Option<Result<(), u8>> {
        self.say("hears the stop");
        order::check_stop(self.scene, self.index);
        self.record.is_up.set(false);
        self.record.heard_stop_at.set(Some(Instant::now()));
        let Stop { delay, manner } = self.record.stop.get();
        let (shape, late) = (self.shape, &self.record.misdeeds.stopped_late);
        let delay = self.permitted(delay, shape.ack_limit(), shape.survives_overrun(), late);
        if manner == StopManner::AcknowledgesEarly && shape.mode != Mode::Pause {
            match shape.body {
                // That is its last word, but its storage stays busy.
                Body::Spawn => self.leave(&Ok(())),
                Body::Task | Body::Cancel => self.node.ack_dropped(),
            }
        }
        // A later run may have the record's waker by now.
        self.stall(delay.or(self.has_left.then_some(shape.ack_limit())))
            .await;
        self.drops_slowly = manner == StopManner::SlowDrop;
        match manner {
            StopManner::Fails if shape.body == Body::Task => Some(Err(STOP_ERROR)),
            StopManner::Returns if shape.body == Body::Task => Some(Ok(())),
            _ => (shape.mode != Mode::Pause).then_some(Ok(())),
        }
    }

    async fn pause(&mut self) {
        self.say("pauses");
        self.record.life.set(Life::Paused);
        self.node.ack_dropped();
        self.node.wait_resume().await;
        self.activate("resumes");
    }

    fn leave(&mut self, result: &Result<(), u8>) {
        if std::mem::replace(&mut self.has_left, true) {
            return;
        }
        if self.drops_slowly {
            self.scene.burn(SLOW_DROP);
        }
        self.leases.clear();
        self.say(format_args!("is gone: {result:?}"));
        if let &Err(code) = result {
            count(Counter::FailedRuns);
            self.record.misdeeds.errors.borrow_mut().push(code);
            self.record.unseen_error.set(Some(code));
        }
        self.record.is_up.set(false);
        self.record.is_idle.set(false);
        self.record.hung_at.set(None);
        self.record.life.set(Life::Gone);
        if self.shape.body == Body::Spawn {
            self.node.ack_dropped();
        }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        if self.has_left || std::thread::panicking() {
            return;
        }
        self.say("is dropped");
        count(Counter::DroppedWorkers);
        order::check_drop(self.scene, self.index);
        self.drops_slowly = self.record.stop.get().manner == StopManner::SlowDrop;
        self.leave(&Ok(()));
    }
}
