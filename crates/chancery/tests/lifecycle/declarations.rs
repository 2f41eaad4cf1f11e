//! Graphs at the edges of the language, and what the macro emits for them.
#![forbid(unsafe_code)]

use chancery::{DeferredShrink, Mode};

use crate::support::*;

#[chancery_sim::test]
async fn an_empty_graph_starts_and_stops(sim: Sim) {
    supervisor_graph! {}
    let supervisor = Supervisor::new(&GRAPH);
    assert_eq!(supervisor.try_start(sim.spawner()).await, Ok(()));
    assert_eq!(supervisor.try_teardown().await, Ok(()));
    supervisor.resume_pausable();
    assert_idle(sim).await;
}

#[chancery_sim::test]
async fn calls_that_cross_on_an_empty_graph_do_not_panic(sim: Sim) {
    supervisor_graph! {
        #[cfg(false)]
        node GONE = Terminate, task: no_such_worker;
    }
    let supervisor = Supervisor::new(&GRAPH);
    let start = supervisor.try_start(sim.spawner());
    let both = embassy_futures::join::join(start, supervisor.try_teardown()).await;
    assert_eq!(both, (Ok(()), Ok(())));
}

#[chancery_sim::test]
async fn an_absent_node_keeps_its_index_and_passes_on_its_dependencies(sim: Sim) {
    supervisor_graph! {
        node APP = Terminate, deps: [CAPTURE], task: serve;
        #[cfg(false)]
        node CAPTURE = Terminate, deps: [NET], task: no_such_worker, resources: [TAP: NoSuchType];
        #[cfg(true)]
        node NET = Terminate, task: ready_after(10), reports_ready;
    }
    assert_eq!(*GRAPH.nodes, [Some(&APP), None, Some(&NET)]);
    let supervisor = Supervisor::new(&GRAPH);
    supervisor.start(sim.spawner()).await.unwrap();
    supervisor.stop_node(&NET).await;
    assert_eq!(journal(), ["+net", "+app", "-app", "-net"]);
}

#[chancery_sim::test]
async fn an_absent_dependency_or_resource_is_not_waited_for(sim: Sim) {
    supervisor_graph! {
        node OFF = Terminate, task: serve, disabled;
        node APP = Terminate, deps: [#[cfg(false)] OFF], task: consume_number,
            resources: [#[cfg(false)] GONE: NoSuchType, #[cfg(true)] HERE: shared u32];
    }
    HERE.provide(8);
    Supervisor::new(&GRAPH).start(sim.spawner()).await.unwrap();
    assert_eq!(journal(), ["app got 8"]);
}

#[test]
fn the_graph_describes_itself() {
    supervisor_graph! {
        node WEB_APP = OnDemand, deps: [USB_NET, LOG,], task: serve,;
        node USB_NET = Pause, deps: [LOG], task: serve;
        node LOG = Terminate, deps: [], task: serve;
    }
    let described: Vec<_> = GRAPH.iter().map(|it| (it.name, it.mode.as_str())).collect();
    let expected = [
        ("web-app", "ondemand"),
        ("usb-net", "pause"),
        ("log", "terminate"),
    ];
    assert_eq!(described, expected);
    assert_eq!(*GRAPH.deps, [&[1_u8, 2][..], &[2], &[]]);
    assert_eq!(GRAPH.order, [2, 1, 0]);
    assert_eq!(GRAPH.find("usb-net").map(|it| it.mode), Some(Mode::Pause));
    assert!(format!("{LOG:?}").contains("\"log\""));
}

#[chancery_sim::test]
async fn two_graphs_with_the_same_names_do_not_touch_each_other(sim: Sim) {
    mod first {
        chancery::supervisor_graph! { node APP = Terminate, task: crate::support::serve; }
    }
    mod second {
        chancery::supervisor_graph! { node APP = Terminate, task: crate::support::serve; }
    }
    let both = [&first::GRAPH, &second::GRAPH].map(Supervisor::new);
    for supervisor in both {
        supervisor.start(sim.spawner()).await.unwrap();
    }
    both[0].teardown().await;
    assert!(!first::APP.is_running() && second::APP.is_running());
    assert_ne!(first::APP, second::APP);
}

#[chancery_sim::test]
async fn a_graph_of_256_nodes_keeps_its_order(sim: Sim) {
    macro_rules! with_254_members {
        ([$($mode:ident)*] double $($rest:tt)*) => {
            with_254_members! { [$($mode)* $($mode)* Terminate Terminate] $($rest)* }
        };
        ([$($mode:ident)*]) => {
            supervisor_graph! {
                node FIRST = Terminate, task: serve;
                pool MANY = [$($mode),*], deps: [FIRST], task: serve,
                    policy: DeferredShrink::new(millis(1000)), min: 254, max: 254;
                node LAST = Terminate, deps: [MANY], task: serve;
            }
        };
    }
    with_254_members! { [] double double double double double double double }
    assert_eq!(GRAPH.nodes.len(), 256);
    let supervisor = Supervisor::new(&GRAPH);
    for _ in 0..2 {
        supervisor.start(sim.spawner()).await.unwrap();
        supervisor.restart(&LAST).await;
        supervisor.teardown().await;
        let journal: Vec<String> = journal();
        assert_eq!(journal.len(), 514);
        assert_eq!([&journal[0], &journal[513]], ["+first", "-first"]);
        assert_eq!(journal[255..259], ["+last", "-last", "+last", "-last"]);
    }
    assert_idle(sim).await;
}

#[chancery_sim::test]
async fn generated_code_passes_strict_lints_with_private_types(sim: Sim) {
    #[deny(
        missing_docs,
        unreachable_pub,
        unused,
        unused_qualifications,
        unused_results
    )]
    #[deny(
        rust_2018_idioms,
        trivial_casts,
        trivial_numeric_casts,
        clippy::pedantic
    )]
    mod strict {
        use chancery::TaskNode;

        struct Private(u8);

        chancery::supervisor_graph! {
            executor UNUSED;
            node APP = Terminate, task: app, resources: [SECRET: Private], ack_timeout: 2 * 50;
        }

        async fn app(node: &'static TaskNode, secret: &mut Private) {
            crate::support::consume_number(node, secret.0.into()).await;
        }

        pub(super) fn provide() {
            SECRET.provide(Private(6));
        }
    }
    strict::provide();
    let supervisor = Supervisor::new(&strict::GRAPH);
    supervisor.start(sim.spawner()).await.unwrap();
    assert_eq!(journal(), ["app got 6"]);
}

#[chancery_sim::test]
async fn the_users_names_do_not_disturb_generated_code(sim: Sim) {
    #[expect(dead_code, reason = "they are here only to shadow the prelude")]
    mod shadowed {
        type Result = ();
        type Option = ();
        struct Some;
        struct None;
        struct Ok;
        struct Future;
        mod core {}
        mod embassy_executor {}

        chancery::supervisor_graph! {
            node POOL = Terminate, task: crate::support::hold, resources: [STATE: u8];
            node CLOCK = Terminate, deps: [POOL], task: crate::support::serve;
        }
    }
    shadowed::STATE.provide(0);
    let supervisor = Supervisor::new(&shadowed::GRAPH);
    supervisor.start(sim.spawner()).await.unwrap();
    assert_eq!(journal(), ["+pool", "+clock"]);
}
