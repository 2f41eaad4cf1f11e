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
