//! The user-facing side of `supervisor_graph!`.
//!
//! A procedural macro can learn neither the name under which this crate was imported nor its
//! features, so these wrappers pass both along.

/// Declares a graph of supervised tasks, checks it, and emits it as `pub static GRAPH`.
///
/// Each node, pool, executor, resource slot and profile also becomes a `pub static` of the same
/// name. The language is described in `docs/graph-language.md`.
#[macro_export]
macro_rules! supervisor_graph {
    ($($graph:tt)*) => {
        $crate::__graph_with_pool_feature! { $($graph)* }
    };
}

#[cfg(feature = "pool")]
#[doc(hidden)]
#[macro_export]
macro_rules! __graph_with_pool_feature {
    ($($graph:tt)*) => {
        $crate::__graph_with_local_feature! { ["pool"] $($graph)* }
    };
}

#[cfg(not(feature = "pool"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __graph_with_pool_feature {
    ($($graph:tt)*) => {
        $crate::__graph_with_local_feature! { [] $($graph)* }
    };
}

#[cfg(feature = "local-resources")]
#[doc(hidden)]
#[macro_export]
macro_rules! __graph_with_local_feature {
    ([$($feature:tt)*] $($graph:tt)*) => {
        $crate::__private::graph! { [$crate] [$($feature)* "local-resources"] $($graph)* }
    };
}

#[cfg(not(feature = "local-resources"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __graph_with_local_feature {
    ([$($feature:tt)*] $($graph:tt)*) => {
        $crate::__private::graph! { [$crate] [$($feature)*] $($graph)* }
    };
}

/// The check of a function's parameters takes nothing from a plain call: inference, coercion and
/// any kind of callee.
///
/// ```
/// use chancery::{Supervisor, TaskNode, supervisor_graph};
/// use core::future::{Ready, ready};
/// use core::sync::atomic::{AtomicU64, Ordering::Relaxed};
/// use std::sync::LazyLock;
///
/// supervisor_graph! {
///     node TURBOFISH = Terminate, task: generic::<u8>(1);
///     node FROM_ARGUMENT = Terminate, task: generic(2_u16);
///     node FROM_RESOURCE = Terminate, task: lent(Default::default()), resources: [FOUR: u8];
///     node CLOSURE = Terminate, task: calls(|text| text.len() as u64);
///     node COERCED = Terminate, task: coerces(&[10, 6], |value| value), cancel;
///     node POINTER = Terminate, task: ADD(32), cancel;
///     node NOT_FN = Terminate, task: LAZY_ADD(64), cancel;
///     node MANY = Terminate, task: many(0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 128), cancel;
///     node SPAWNED = Terminate, spawn: spawned(&[256]);
/// }
///
/// static SUM: AtomicU64 = AtomicU64::new(0);
/// const ADD: fn(u64) -> Ready<()> = add;
/// static LAZY_ADD: LazyLock<fn(u64) -> Ready<()>> = LazyLock::new(|| add);
///
/// fn add(value: u64) -> Ready<()> {
///     SUM.fetch_add(value, Relaxed);
///     ready(())
/// }
/// async fn generic<T: Into<u64>>(_: &TaskNode, value: T) {
///     add(value.into()).await
/// }
/// async fn lent<T: Copy + Into<u64>>(_: &TaskNode, resource: &mut T, extra: T) {
///     add((*resource).into() + extra.into()).await
/// }
/// async fn calls(_: &TaskNode, measure: impl Fn(&str) -> u64) {
///     add(measure("12345678")).await
/// }
/// async fn coerces(values: &[u64], map: fn(u64) -> u64) {
///     add(map(values.iter().sum())).await
/// }
/// async fn many(
///     _: u8, _: u8, _: u8, _: u8, _: u8, _: u8, _: u8, _: u8, _: u8, _: u8, _: u8, _: u8, last: u64,
/// ) {
///     add(last).await
/// }
/// #[embassy_executor::task]
/// async fn spawned(node: &'static TaskNode, values: &'static [u64]) {
///     add(values[0]).await;
///     node.wait_shutdown().await;
///     node.ack_dropped();
/// }
///
/// fn main() {
///     chancery_sim::run(async |sim| {
///         FOUR.provide(4);
///         let supervisor = Supervisor::new(&GRAPH);
///         supervisor.start(sim.spawner()).await.unwrap();
///         supervisor.teardown().await;
///         assert_eq!(SUM.load(Relaxed), 511);
///     })
/// }
/// ```
#[cfg(doctest)]
struct EveryFormOfCall;
