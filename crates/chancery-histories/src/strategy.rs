//! How proptest draws histories. Earlier choices are simpler, as it shrinks toward them.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::Union;

use crate::catalogue;
use crate::history::{
    Call, Gap, History, Operation, PLACES, Patience, Poke, Setting, Signal, Start, StartEnding,
    Stop, StopManner,
};
use crate::shape::{Millis, Shape};

const MOST_STEPS: usize = 200;

/// The graphs' own delays and limits are among these, so that deadlines often coincide.
const DURATIONS: &[Millis] = &[0, 1, 50, 100, 100, 200, 300, 400, 500, 600, 2_000];

pub fn history() -> impl Strategy<Value = History> {
    Union::new((0..catalogue::GRAPHS).map(|graph| {
        let step = (operation(&catalogue::shape(graph)), gap());
        (setting(), prop::collection::vec(step, 0..MOST_STEPS)).prop_map(move |(setting, steps)| {
            History {
                graph,
                setting,
                steps,
            }
        })
    }))
}

fn setting() -> impl Strategy<Value = Setting> {
    // Signed and unsigned 32 bits, and a power at which every coarser unit wraps too.
    let wrap = prop::option::weighted(0.75, (0..6_000_u32, select(&[32, 32, 31, 48])));
    let places = (prop::array::uniform4(0..PLACES), 0..PLACES);
    let choices = (any::<bool>(), prop::bool::weighted(0.2));
    (any::<u64>().no_shrink(), places, wrap, choices).prop_map(
        |(schedule_seed, (places, server_place), wrap, (serves_by_hand, reckless))| Setting {
            schedule_seed,
            places,
            server_place,
            serves_by_hand,
            wrap,
            reckless,
        },
    )
}

fn duration() -> impl Strategy<Value = Millis> {
    select(DURATIONS)
}

fn gap() -> impl Strategy<Value = Gap> {
    prop_oneof![
        20 => Just(Gap::Settle),
        20 => duration().prop_map(Gap::Advance),
        20 => duration().prop_map(Gap::Race),
        39 => (0..4_u8).prop_map(Gap::Yields),
        1 => Just(Gap::Advance(30_000)),
    ]
}

fn operation(shape: &Shape) -> impl Strategy<Value = Operation> + use<> {
    let node = 0..shape.nodes.len();
    let patience = prop_oneof![
        6 => Just(Patience::Endless),
        2 => (1..4_u8).prop_map(Patience::Polls),
        1 => duration().prop_map(Patience::Time),
    ];
    prop_oneof![
        4 => Just(Operation::Calm),
        36 => (call(shape), 0..PLACES, patience)
            .prop_map(|(call, place, patience)| Operation::Call(call, place, patience)),
        20 => (signal(shape), 0..PLACES).prop_map(|(signal, place)| Operation::Signal(signal, place)),
        24 => (node.clone(), poke(shape)).prop_map(|(node, poke)| Operation::Poke(node, poke)),
        7 => (node.clone(), start()).prop_map(|(node, start)| Operation::SetStart(node, start)),
        7 => (node, stop()).prop_map(|(node, stop)| Operation::SetStop(node, stop)),
        2 => Just(Operation::Release),
    ]
}

/// Bring-ups outweigh stops, as little can go wrong in a graph that is down.
fn call(shape: &Shape) -> impl Strategy<Value = Call> + use<> {
    let node = 0..shape.nodes.len();
    let profiles: usize = shape.profiles.len();
    let enter = move |choice: usize| {
        choice
            .checked_rem(profiles)
            .map_or(Call::Start, Call::Enter)
    };
    prop_oneof![
        5 => Just(Call::Start),
        3 => Just(Call::Teardown),
        1 => Just(Call::RespawnTerminate),
        2 => (0..2_usize).prop_map(enter),
        3 => node.clone().prop_map(Call::StartNode),
        3 => node.clone().prop_map(Call::StopNode),
        3 => node.clone().prop_map(Call::Restart),
        2 => node.clone().prop_map(Call::Activate),
        1 => node.clone().prop_map(Call::Deactivate),
        3 => node.prop_map(Call::Acquire),
    ]
}

fn signal(shape: &Shape) -> impl Strategy<Value = Signal> + use<> {
    let node = 0..shape.nodes.len();
    prop_oneof![
        1 => Just(Signal::ResumePausable),
        5 => (node.clone(), prop::bool::weighted(0.65))
            .prop_map(|(node, on)| Signal::Control(node, on)),
        2 => (node.clone(), prop::bool::weighted(0.3))
            .prop_map(|(node, off)| Signal::SetDisabled(node, off)),
        2 => node.clone().prop_map(Signal::RequestRestart),
        6 => (node, select(&[0, 50, 100, 100])).prop_map(|(node, time)| Signal::Job(node, time)),
    ]
}

fn poke(shape: &Shape) -> impl Strategy<Value = Poke> + use<> {
    prop_oneof![
        4 => (1..100_u8).prop_map(Poke::Fail),
        2 => Just(Poke::Finish),
        1 => Just(Poke::BowOut),
        2 => Just(Poke::Hang),
        1 => Just(Poke::ClearReady),
        2 => Just(Poke::SetReady),
        3 => call(shape).prop_map(Poke::Call),
        2 => (0..shape.nodes.len()).prop_map(|node| Poke::Call(Call::Acquire(node))),
        1 => Just(Poke::ReleaseLeases),
    ]
}

fn delay() -> impl Strategy<Value = Option<Millis>> {
    prop_oneof![9 => duration().prop_map(Some), 1 => Just(None)]
}

fn start() -> impl Strategy<Value = Start> {
    use StartEnding::{ComesUp, Fails, Finishes};
    let ending = select(&[ComesUp, ComesUp, ComesUp, Fails, Finishes]);
    (delay(), any::<bool>(), ending).prop_map(|(delay, deaf, ending)| Start {
        delay,
        deaf,
        ending,
    })
}

fn stop() -> impl Strategy<Value = Stop> {
    use StopManner::{AcknowledgesEarly, Fails, Plain, Returns, SlowDrop};
    let manner = select(&[Plain, Plain, AcknowledgesEarly, Fails, Returns, SlowDrop]);
    (delay(), manner).prop_map(|(delay, manner)| Stop { delay, manner })
}
