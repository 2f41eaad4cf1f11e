//! Each construct arrives in the model as it was written.

use proc_macro2::{Delimiter, Group, TokenStream};
use quote::quote;

use super::{assert_refused, model, node, text, try_model};
use crate::model::{Body, Duration, Member, Mode, Number, Restart, SlotKind, Target};

fn millis(duration: Option<&Duration>) -> u32 {
    match duration {
        Some(Duration::Literal { millis, .. }) => *millis,
        _ => panic!("not a literal duration"),
    }
}

#[test]
fn every_clause_of_a_node_is_kept_in_any_order() {
    let mut clauses: Vec<&str> = "deps: [B,]; after: [C]; executor: HIGH; task: w::<u8>(1, x); \
        pool_size: 2; resources: [R: u8,]; provides: [S]; reports_ready; start_timeout: 1; \
        slot_timeout: 2; ack_timeout: 3; kill; restart: always; backoff: 4..5; max_restarts: N; \
        optional; watchdog: 6; linger: 7; disabled"
        .split(';')
        .collect();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..50 {
        random.shuffle(&mut clauses);
        let graph = model(&format!(
            "node A = OnDemand, {},; node B = Pause; node C = Terminate;
             node D = Terminate, task: d, resources: [S: u8], cancel; executor LOW; executor HIGH;",
            clauses.join(",")
        ));
        let a = &node(&graph, 0).clauses;
        assert_eq!(a.needs, [Target::Node(1)]);
        assert_eq!(a.after, [Target::Node(2)]);
        assert_eq!(a.executor, Some(1));
        assert_eq!((&a.resources[..], &a.provides[..]), (&[0][..], &[1][..]));
        assert!(matches!(&a.body, Body::Worker(call)
            if text(&call.function) == "w::<u8>" && call.extras.len() == 2));

        let set = &a.settings;
        let backoff = set.backoff.as_ref();
        let durations = [
            set.start_timeout.as_ref(),
            set.slot_timeout.as_ref(),
            set.ack_timeout.as_ref(),
            backoff.map(|backoff| &backoff.first),
            backoff.map(|backoff| &backoff.longest),
            set.watchdog.as_ref(),
            set.linger.as_ref(),
        ];
        assert_eq!(durations.map(millis), [1, 2, 3, 4, 5, 6, 7]);
        assert!(matches!(
            set.pool_size,
            Some(Number::Literal { value: 2, .. })
        ));
        assert!(matches!(set.max_restarts, Some(Number::Const(_))));
        assert_eq!(set.restart, Some(Restart::Always));
        assert!(set.reports_ready && set.kill && set.optional && set.disabled && !set.cancel);
        assert!(node(&graph, 3).clauses.settings.cancel);
    }
}

#[test]
fn duration_literals_become_milliseconds() {
    for (written, expected) in [
        ("0", 0),
        ("1_500", 1_500),
        ("100u64", 100),
        ("250ms", 250),
        ("5s", 5_000),
        ("2min", 120_000),
        ("1h", 3_600_000),
        ("576h", 2_073_600_000),
    ] {
        let graph = model(&format!("node A = Terminate, ack_timeout: {written};"));
        let settings = &node(&graph, 0).clauses.settings;
        assert_eq!(millis(settings.ack_timeout.as_ref()), expected, "{written}");
    }
}

#[test]
fn impossible_durations_are_refused() {
    for (written, at, saying) in [
        ("2073600001", "2073600001", "24 days"),
        ("4294967297", "4294967297", "24 days"),
        ("18446744073709551615h", "18446744073709551615h", "24 days"),
        ("1.5s", "1.5s", "whole number"),
        ("-1", "-1", "whole number"),
        ("\"5s\"", "\"5s\"", "whole number"),
        ("1s..2s", "1s..2s", "whole number"),
        ("5sec", "5sec", "did you mean `s`"),
        ("2 * (5s)", "5s", "inside an expression"),
    ] {
        assert_refused(
            &format!("node A = Terminate, ack_timeout: {written};"),
            at,
            saying,
        );
    }
}

#[test]
fn backoff_takes_any_two_durations() {
    let ends = |written: &str| {
        let graph = model(&format!(
            "node A = Terminate, task: a, backoff: {written}, restart: always;"
        ));
        let backoff = node(&graph, 0).clauses.settings.backoff.clone().unwrap();
        [backoff.first, backoff.longest].map(|end| match end {
            Duration::Literal { millis, .. } => millis.to_string(),
            Duration::Const(expr) => text(&expr),
        })
    };
    assert_eq!(ends("1s..5min"), ["1000", "300000"]);
    assert_eq!(ends("100..2000"), ["100", "2000"]);
    assert_eq!(ends("1s..=1000"), ["1000", "1000"]);
    assert_eq!(ends("BASE * 2..secs(3)"), ["BASE*2", "secs(3)"]);
    assert_eq!(ends("5..LONGEST"), ["5", "LONGEST"]);
}

#[test]
fn markers_come_in_any_order_and_are_not_reserved_words() {
    for (written, kind, local, ty) in [
        ("Uart<'static, A>", SlotKind::Lent, false, "Uart<'static,A>"),
        ("local shared T", SlotKind::Shared, true, "T"),
        (
            "shared local &'static T",
            SlotKind::Shared,
            true,
            "&'staticT",
        ),
        ("consume local (A, B)", SlotKind::Consume, true, "(A,B)"),
        ("local [u8; 4]", SlotKind::Lent, true, "[u8;4]"),
        ("shared::Bus", SlotKind::Lent, false, "shared::Bus"),
        ("shared local::Bus", SlotKind::Shared, false, "local::Bus"),
        ("consume crate::Bus", SlotKind::Consume, false, "crate::Bus"),
        ("local!()", SlotKind::Lent, false, "local!()"),
    ] {
        let graph = model(&format!(
            "node A = Terminate, task: a, resources: [R: {written}];"
        ));
        let slot = &graph.slots[0];
        assert_eq!((slot.kind, slot.local, &*text(&slot.ty)), (kind, local, ty));
    }
}

#[test]
fn the_type_of_a_policy_is_read_or_given() {
    for (written, ty) in [
        (
            "DeferredShrink::new(Duration::from_secs(4))",
            "DeferredShrink",
        ),
        ("::a::B::<3>::new()", "::a::B::<3>"),
        ("Eager::with_limit(2)", "Eager"),
        ("<Fixed<2>>::new()", "Fixed<2>"),
        ("Fixed<2> = make()", "Fixed<2>"),
        ("Eager = Eager { limit: 2 }", "Eager"),
    ] {
        let graph = model(&format!(
            "pool P = [Pause], task: w, policy: {written}, min: 0, max: 1;"
        ));
        assert_eq!(text(&graph.pools[0].policy.as_ref().unwrap().ty), ty);
    }
    for written in ["POLICY", "make()", "policies::eager()"] {
        let graph = format!("pool P = [Pause], task: w, policy: {written}, min: 0, max: 1;");
        assert_refused(&graph, written, "cannot tell the type");
    }
}

#[test]
fn spawn_takes_a_path_a_call_or_a_closure() {
    let graph = model(
        "node A = Terminate, spawn: a; node B = Terminate, spawn: m::b(1);
         node C = Terminate, spawn: |s| { s.spawn(c(&C)?); Ok(()) }, deps: [A]; node D = Pause",
    );
    let body = |index: usize| &node(&graph, index).clauses.body;
    assert!(matches!(body(0), Body::Spawn(call) if call.extras.is_empty()));
    assert!(matches!(body(1), Body::Spawn(call) if call.extras.len() == 1));
    assert!(matches!(body(2), Body::SpawnClosure(_)));
    assert!(matches!(body(3), Body::External));
}

#[test]
fn a_pool_expands_to_named_members_with_a_slot_each() {
    let graph = model(
        "node USB_NET = Pause;
         pool HTTP_IN = [Terminate, OnDemand,], {POOL}, resources: [BUF: u8, NET: shared u8];",
    );
    let names = [0, 1, 2].map(|index| &*node(&graph, index).display_name);
    assert_eq!(names, ["usb-net", "http-in0", "http-in1"]);
    let last = node(&graph, 2);
    assert_eq!((last.index, last.mode), (2, Mode::OnDemand));
    assert_eq!(
        last.member,
        Some(Member {
            pool: 0,
            position: 1
        })
    );
    assert_eq!(graph.pools[0].members, 1..3);
    assert_eq!(
        [graph.slots[0].per_member, graph.slots[1].per_member],
        [Some(2), None]
    );
}

#[test]
fn doc_comments_and_hooks_are_kept() {
    let graph = model(
        "on_fatal: board::reboot; on_event: |event| log(event);
         /** e */ executor E; /** p */ profile P = [A];
         /** a */ node A = Terminate, task: a, resources: [/** r */ R: u8];",
    );
    let docs = [
        &graph.executors[0].docs,
        &graph.profiles[0].docs,
        &node(&graph, 0).clauses.docs,
        &graph.slots[0].docs,
    ];
    let expected = ["e", "p", "a", "r"].map(|doc| format!("#[doc=\"{doc}\"]"));
    assert_eq!(docs.map(|docs| text(&docs[0])), expected);
    assert_eq!(text(&graph.on_fatal), "board::reboot");
    assert_eq!(text(&graph.on_event), "|event|log(event)");
}

#[test]
fn fragments_from_a_macro_are_seen_through() {
    let fragment = |tokens: TokenStream| Group::new(Delimiter::None, tokens);
    let [worker, time, range, ty, policy] = [
        quote!(w(1)),
        quote!(5s),
        quote!(1..2),
        quote!(Bus<u8>),
        quote!(Eager::new()),
    ]
    .map(fragment);
    let graph = try_model(quote! {
        [::chancery] ["pool"]
        node A = Terminate, task: #worker, ack_timeout: #time, resources: [R: shared #ty];
        pool P = [Pause], task: w, resources: [R: shared Bus<u8>], backoff: #range,
            policy: #policy, min: 1, max: 1;
    })
    .unwrap();
    let a = &node(&graph, 0).clauses;
    assert!(matches!(&a.body, Body::Worker(call) if call.extras.len() == 1));
    assert_eq!(millis(a.settings.ack_timeout.as_ref()), 5_000);
    assert_eq!(graph.slots[0].consumers, [Target::Node(0), Target::Pool(0)]);
    assert_eq!(text(&graph.pools[0].policy.as_ref().unwrap().ty), "Eager");
}

#[test]
fn a_graph_that_is_cut_short_is_reported_at_its_last_token() {
    assert_refused("node A =", "=", "missing mode");
    assert_refused("node A = Terminate, task:", ":", "expected an expression");
}
