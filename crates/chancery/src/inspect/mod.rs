//! What `cargo chancery` needs in order to read a firmware. None of it ends up in the firmware.
//!
//! Each graph writes one line of JSON to a section that is never loaded. The tool finds the graph's
//! RAM by symbol name, copies it into a [`Mirror`], and asks that for each node's status.

mod encoding;
mod mirror;
#[cfg(test)]
mod tests;

pub use embassy_time::TICK_HZ;

pub use self::encoding::{Encoding, executor_filled_at, resource_filled_at};
pub use self::mirror::{Arena, Mirror, NodeOutline, Ram, SlotOutline};
use crate::State;
use crate::cell::Packed;
use crate::engine::Phase;

/// The version of the JSON, of the statics' names and of what the bytes in RAM mean.
pub const FORMAT: u32 = 1;

/// The state whose [`State::as_str`] is `name`.
pub fn state_named(name: &str) -> Option<State> {
    (0..=u8::MAX)
        .map(|bits| State::of(Phase::unpack(bits)))
        .find(|state| state.as_str() == name)
}

/// Whole milliseconds in `ticks`, but never 0 for a duration that is not.
pub const fn millis(ticks: u64) -> u64 {
    match (ticks as u128 * 1000 / TICK_HZ as u128) as u64 {
        0 if ticks != 0 => 1,
        whole => whole,
    }
}

/// Writes a graph's description to the ELF file.
///
/// `$graph` is an assembly template with a `{}` for each `$index` into `$values`. The assembly needs
/// a module of its own, which cannot name what a function body declares; it can see an `impl`.
#[doc(hidden)]
#[macro_export]
macro_rules! __describe_graph {
    ($anchor:ident, $graph:literal, [$($index:literal)*], $values:expr) => {
        $crate::__describe_graph! {
            $anchor, $graph, [$($index)*], $values, [0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17]
        }
    };
    ($anchor:ident, $graph:literal, [$($index:literal)*], $values:expr, [$($field:literal)*]) => {
        // ELF targets on which assembly is stable.
        #[cfg(all(
            not(miri),
            any(target_os = "none", target_os = "linux", target_os = "espidf"),
            any(
                target_arch = "arm",
                target_arch = "aarch64",
                target_arch = "riscv32",
                target_arch = "riscv64",
                target_arch = "x86",
                target_arch = "x86_64",
            ),
        ))]
        const _: () = {
            impl __metadata::Values {
                const ALL: [u64; <[usize]>::len(&[$($index),*])] = $values;
            }

            mod __metadata {
                pub(super) struct Values;

                // It has no size. Its symbol's path says where the graph's statics are, which
                // `module_path!` cannot for a graph in a function.
                #[used]
                static $anchor: () = ();

                ::core::arch::global_asm!(
                    r#".pushsection .chancery,"""#,
                    r#".ascii "{{\"format\":{},\"tick_hz\":{},""#,
                    ::core::concat!(r#".ascii "\"module\":\""#, ::core::module_path!(), r#"\",""#),
                    ::core::concat!(r#".ascii "\"anchor\":\""#, ::core::stringify!($anchor), r#"\",""#),
                    r#".ascii "\"encoding\":[{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{}],""#,
                    $graph,
                    r#".ascii "}}\n""#,
                    ".popsection",
                    const $crate::__private::inspect::FORMAT,
                    const $crate::__private::inspect::TICK_HZ,
                    $(const $crate::__private::inspect::Encoding::OWN[$field],)*
                    $(const Values::ALL[$index],)*
                );
            }
        };
    };
}
