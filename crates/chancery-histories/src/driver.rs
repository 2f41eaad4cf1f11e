//! Plays one history, in a process of its own.

use chancery::State;
use chancery_sim::Sim;
use embassy_futures::yield_now;
use embassy_time::{Duration, Instant, Timer};

use crate::audit::{settled, status, timing};
use crate::calls::{self, MOST_RACING};
use crate::counts::{Counter, count};
use crate::history::{Call, Gap, History, Operation, Patience, Poke, Signal, Start, Stop};
use crate::intent::Request;
use crate::resources::Token;
use crate::scene::{Life, Scene, millis};
use crate::shape::Millis;

/// Longer than any back-off, linger or cooldown, and than any timer that a worker may have dropped.
const QUIET: Millis = 2_100;
const MOST_QUIET_ROUNDS: u32 = 200;
/// With more possible intents than this, a calm comes early to tell them apart.
const MOST_CANDIDATES: usize = 24;

/// Panics if the history breaks a promise. Otherwise prints its counts, and ends the process.
pub fn play(history: History) -> ! {
    chancery_sim::run(async move |sim| {
        let scene: &'static Scene = boot(sim, &history).await;
        for &(operation, gap) in &history.steps {
            scene.note(format_args!("-- {operation:?}, {gap:?}"));
            count(Counter::Operations);
            perform(scene, operation).await;
            pass_gap(scene, gap).await;
        }
        wind_up(scene).await;
        pass(scene)
    })
}

pub fn pass(scene: &Scene) -> ! {
    count(Counter::Histories);
    let has_wrapped = |(_, power): (Millis, u32)| Instant::now().as_ticks() >= 1 << power;
    if scene.setting.wrap.is_some_and(has_wrapped) {
        count(Counter::Wraps);
    }
    println!("{}", serde_json::json!(*scene.counts.borrow()));
    std::process::exit(0)
}

async fn boot(sim: Sim, history: &History) -> &'static Scene {
    let setting = &history.setting;
    if let Some((lead, power)) = setting.wrap {
        sim.start_at(Instant::from_ticks(1 << power) - millis(lead));
    }
    sim.shuffle(setting.schedule_seed);
    sim.set_spin_limit(20_000);
    let scene: &'static Scene = Scene::install(sim, history);
    behave(scene);
    for slot in scene
        .rig
        .fittings
        .iter()
        .filter_map(|fittings| fittings.token)
    {
        slot.provide(Token);
    }
    for (slot, &place) in scene.rig.executors.iter().zip(&setting.places[1..]) {
        slot.set(scene.executor(place).spawner());
    }
    scene
        .rig
        .calls
        .attach(scene.executor(setting.places[0]).local_spawner());
    let server = scene.executor(setting.server_place);
    if setting.serves_by_hand {
        server.spawn(calls::serve_by_hand(scene));
        server.spawn(calls::make(scene, Call::Start, Patience::Endless, None));
    } else {
        scene.request(Request::Call(Call::Start), false);
        server.spawn(scene.rig.calls.run(sim.spawner()));
    }
    idle_after(scene, Duration::MIN).await;
    scene
}

async fn perform(scene: &'static Scene, operation: Operation) {
    match operation {
        Operation::Call(call, place, patience) => {
            scene.unissued.update(|count| count + 1);
            scene.executor(place).spawn(async move {
                scene.unissued.update(|count| count - 1);
                let lease = calls::make(scene, call, patience, None).await;
                scene.leases.borrow_mut().extend(lease);
            });
        }
        // Control requests come from one place, so that they have a known order.
        Operation::Signal(signal @ Signal::Control(..), _) => {
            scene.sim.interrupt(|| calls::raise(scene, signal));
        }
        Operation::Signal(signal, place) => {
            let raise = move || calls::raise(scene, signal);
            scene
                .executor(place)
                .spawn(async move { scene.sim.interrupt(raise) });
        }
        Operation::Poke(index, poke) => poke_worker(scene, index, poke),
        Operation::SetStart(index, start) => scene.records[index].start.set(start),
        Operation::SetStop(index, stop) => scene.records[index].stop.set(stop),
        Operation::Release => {
            let lease = scene.leases.borrow_mut().pop_front();
            drop(lease);
        }
        Operation::Calm => calm(scene).await,
    }
}

fn poke_worker(scene: &Scene, index: usize, poke: Poke) {
    let record = &scene.records[index];
    if record.life.get() == Life::Active {
        record.poke.set(Some(poke));
        record.waker.take().inspect(|waker| waker.wake_by_ref());
    }
}

async fn pass_gap(scene: &'static Scene, gap: Gap) {
    match gap {
        Gap::Yields(times) => {
            for _ in 0..times {
                yield_now().await;
            }
        }
        Gap::Race(time) => Timer::after(millis(time)).await,
        Gap::Settle => idle_after(scene, Duration::MIN).await,
        Gap::Advance(time) => idle_after(scene, millis(time)).await,
    }
    scene.moment();
    let racing: usize = scene.intents.borrow().racing();
    if racing + scene.unissued.get() + scene.undelivered.borrow().len() >= MOST_RACING {
        idle_after(scene, Duration::MIN).await;
    }
    if scene.intents.borrow().complete().count() > MOST_CANDIDATES {
        calm(scene).await;
    }
}

async fn idle_after(scene: &Scene, duration: Duration) {
    scene.sim.advance(duration).await;
    status::check(scene);
}

fn behave(scene: &Scene) {
    for record in &scene.records {
        record.start.set(Start::after(0));
        record.stop.set(Stop::after(0));
    }
}

async fn calm(scene: &Scene) {
    scene.note(format_args!("-- calm"));
    behave(scene);
    for _ in 0..MOST_QUIET_ROUNDS {
        let happenings: u64 = scene.happenings.get();
        scene.calms.update(|count| count + 1);
        for index in scene.indices() {
            poke_worker(scene, index, Poke::SetReady);
        }
        idle_after(scene, millis(QUIET)).await;
        if scene.happenings.get() == happenings
            && scene.indices().all(|index| is_at_rest(scene, index))
        {
            settled::check(scene);
            return settled::check_idle(scene).await;
        }
    }
    panic!("P8: the graph does not settle, though every worker behaves");
}

fn is_at_rest(scene: &Scene, index: usize) -> bool {
    use State::{Failed, Finished, Paused, Running, Stopped};
    let state: State = scene.node(index).status().state;
    matches!(state, Stopped | Running | Paused | Finished | Failed)
}

/// Whatever has happened, one sleep cycle must leave the graph as good as new.
async fn wind_up(scene: &'static Scene) {
    calm(scene).await;
    drop(scene.leases.take());
    for index in scene.indices() {
        poke_worker(scene, index, Poke::ReleaseLeases);
    }
    idle_after(scene, Duration::MIN).await;
    calm(scene).await;
    for call in [Call::Teardown, Call::Start] {
        timing::check(scene, call).await;
        calm(scene).await;
    }
    let activations: u64 = scene.counts.borrow().get(Counter::Activations);
    calls::make(scene, Call::Start, Patience::Endless, None).await;
    calm(scene).await;
    let has_restarted: bool = scene.counts.borrow().get(Counter::Activations) != activations;
    assert!(!has_restarted, "P5: a second start ran a worker again");
    for node in scene.indices().map(|index| scene.node(index)) {
        let state: State = node.status().state;
        let is_as_new: bool = !matches!(state, State::Failed | State::Finished);
        assert!(
            is_as_new || node.is_disabled(),
            "P5: {} is still {state} after a sleep",
            node.name
        );
    }
}
