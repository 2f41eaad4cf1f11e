//! Making calls, and dropping them.

use std::future::poll_fn;
use std::task::Poll;

use chancery::{ControlOp, Fault, Lease, request_control};
use embassy_futures::select::{Either, select};
use embassy_time::Timer;

use crate::audit::results::Baseline;
use crate::counts::{Counter, count};
use crate::graphs::Boxed;
use crate::history::{Call, Patience, Signal};
use crate::intent::Request;
use crate::scene::{Scene, millis, scene};

/// More calls at one moment than this have too many orders to follow.
pub const MOST_RACING: usize = 4;

/// A lease that its node's record counts.
pub struct HeldLease(
    usize,
    #[expect(dead_code, reason = "it acts when dropped")] Lease,
);

impl Drop for HeldLease {
    fn drop(&mut self) {
        scene().disturb();
        scene().records[self.0].leases.update(|count| count - 1);
    }
}

struct InFlight(&'static Scene);

impl Drop for InFlight {
    fn drop(&mut self) {
        self.0.calls_in_flight.update(|count| count - 1);
    }
}

/// A worker that tears down is spared, which the oracles do not model.
pub fn suits_a_worker(scene: &Scene, call: Call) -> bool {
    call != Call::Teardown && scene.intents.borrow().racing() < MOST_RACING
}

/// `caller` is the worker that makes it, if one does.
pub async fn make(
    scene: &'static Scene,
    call: Call,
    patience: Patience,
    caller: Option<usize>,
) -> Option<HeldLease> {
    // A call that finds the graph locked records its intent in a later poll, if it gets one.
    let may_be_dropped: bool = caller.is_some() || !matches!(patience, Patience::Endless);
    scene.request(Request::Call(call), may_be_dropped);
    let baseline = Baseline::take(scene);
    scene.calls_in_flight.update(|count| count + 1);
    let _in_flight = InFlight(scene);

    let Some(result) = wait(begin(scene, call), patience).await else {
        scene.note(format_args!("{call:?} is dropped"));
        count(Counter::DroppedCalls);
        return None;
    };
    let outcome: Result<(), Fault> = result.as_ref().map(drop).map_err(|&fault| fault);
    scene.note(format_args!(
        "{call:?} returns {:?}",
        outcome.map_err(|it| it.to_string())
    ));
    baseline.judge(scene, call, outcome);
    result.ok().flatten()
}

fn begin(scene: &'static Scene, call: Call) -> Boxed<Result<Option<HeldLease>, Fault>> {
    Box::pin(async move {
        let Call::Acquire(index) = call else {
            let future = scene.rig.calls.call(call, &scene.rig, scene.sim.spawner());
            return future.await.map(|()| None);
        };
        let lease: Lease = scene.node(index).acquire().await?;
        count(Counter::Leases);
        scene.records[index].leases.update(|count| count + 1);
        Ok(Some(HeldLease(index, lease)))
    })
}

async fn wait<T>(mut call: Boxed<T>, patience: Patience) -> Option<T> {
    match patience {
        Patience::Endless => Some(call.await),
        Patience::Time(time) => match select(call, Timer::after(millis(time))).await {
            Either::First(output) => Some(output),
            Either::Second(()) => None,
        },
        Patience::Polls(mut left) => {
            poll_fn(|context| {
                left -= 1;
                match call.as_mut().poll(context) {
                    Poll::Pending if left == 0 => Poll::Ready(None),
                    poll => poll.map(Some),
                }
            })
            .await
        }
    }
}

pub fn raise(scene: &Scene, signal: Signal) {
    scene.note(format_args!("{signal:?} is raised"));
    match signal {
        Signal::Control(index, on) if scene.setting.serves_by_hand => {
            scene.undelivered.borrow_mut().push((index, on));
        }
        Signal::Job(..) | Signal::RequestRestart(_) => scene.disturb(),
        _ => scene.request(Request::Signal(signal), false),
    }
    match signal {
        Signal::ResumePausable => scene.rig.calls.resume_pausable(),
        Signal::Control(index, true) => request_control(scene.node(index), ControlOp::Activate),
        Signal::Control(index, false) => request_control(scene.node(index), ControlOp::Deactivate),
        Signal::SetDisabled(index, disabled) => scene.node(index).set_disabled(disabled),
        Signal::RequestRestart(index) => scene.node(index).request_restart(),
        Signal::Job(index, job) => {
            let jobs = scene.rig.fittings[index].jobs;
            if jobs.is_some_and(|jobs| jobs.try_send(job).is_ok()) {
                scene.jobs_sent.update(|count| count + 1);
            }
        }
    }
}

/// The loop that an application writes in place of `run`. Each command gets a task of its own.
pub async fn serve_by_hand(scene: &'static Scene) {
    loop {
        let pools: Boxed<()> = scene.rig.calls.run_pools(scene.sim.spawner());
        let Either::Second(command) = select(pools, chancery::wait_control()).await else {
            panic!("run_pools returned");
        };
        let request = (
            scene.index_of(command.node),
            command.op == ControlOp::Activate,
        );
        crate::audit::results::check_delivery(scene, request);
        let call: Call = match request {
            (index, true) => Call::Activate(index),
            (index, false) => Call::Deactivate(index),
        };
        let executor = scene.executor(scene.setting.server_place);
        executor.spawn(make(scene, call, Patience::Endless, None));
    }
}
