//! What a worker may return, and what becomes of its error.

use core::convert::Infallible;
use core::hash::{Hash, Hasher};

use crate::TaskNode;

/// The number that a worker's error leaves in [`Cause::Error`](crate::Cause::Error).
///
/// An integer is its own low byte. An enum that does not implement this trait gives the
/// discriminant of its variant, counted from 0, and any other type gives 0.
///
/// ```
/// struct AtError { cme: u16 }
///
/// impl chancery::ErrorCode for AtError {
///     fn code(&self) -> u8 {
///         self.cme.min(255) as u8
///     }
/// }
/// # assert_eq!(chancery::ErrorCode::code(&AtError { cme: 30 }), 30);
/// ```
pub trait ErrorCode {
    /// The number for this error.
    fn code(&self) -> u8;
}

macro_rules! integer_codes {
    ($($integer:ty)*) => {
        $(impl ErrorCode for $integer {
            fn code(&self) -> u8 {
                self.to_le_bytes()[0]
            }
        })*
    };
}
impl ErrorCode for Infallible {
    fn code(&self) -> u8 {
        match *self {}
    }
}

integer_codes!(u8 u16 u32 u64 usize i8 i16 i32 i64 isize);

#[diagnostic::on_unimplemented(
    message = "a worker returns `()`, `!` or a `Result`, not `{Self}`",
    label = "this worker"
)]
#[doc(hidden)]
pub trait Exit {
    type Error;
    const FALLIBLE: bool = false;

    /// `None` if the worker never began, for lack of a resource.
    fn into_result(self) -> Option<Result<(), Self::Error>>;
}

impl Exit for () {
    type Error = Infallible;

    #[inline(always)]
    fn into_result(self) -> Option<Result<(), Infallible>> {
        Some(Ok(()))
    }
}

#[doc(hidden)]
pub trait Returns {
    type Output;
}

impl<T> Returns for fn() -> T {
    type Output = T;
}

/// `!`, which stable Rust can name only as what a function returns.
pub(crate) type Never = <fn() -> ! as Returns>::Output;

impl Exit for Never {
    type Error = Infallible;

    #[inline(always)]
    fn into_result(self) -> Option<Result<(), Infallible>> {
        self
    }
}

impl<T, E> Exit for Result<T, E> {
    type Error = E;
    const FALLIBLE: bool = true;

    #[inline(always)]
    fn into_result(self) -> Option<Result<(), E>> {
        Some(self.map(drop))
    }
}

/// The end of a run that first had to take its resources.
#[doc(hidden)]
pub enum Supplied<T> {
    Ran(T),
    Starved,
}

impl<T: Exit> Exit for Supplied<T> {
    type Error = T::Error;
    const FALLIBLE: bool = T::FALLIBLE;

    #[inline(always)]
    fn into_result(self) -> Option<Result<(), T::Error>> {
        match self {
            Self::Ran(exit) => exit.into_result(),
            Self::Starved => None,
        }
    }
}

/// Wraps an error so that generated code can use whichever traits it has, and demand none.
///
/// A method on `&Probe` is found before one on `Probe` when the receiver is `&&Probe`, so the
/// first trait of each pair applies where its bound holds, and the second otherwise.
#[doc(hidden)]
pub struct Probe<'a, E>(pub &'a E);

#[doc(hidden)]
pub trait OwnCode {
    fn error_code(&self) -> u8;
}

impl<E: ErrorCode> OwnCode for &Probe<'_, E> {
    #[inline(always)]
    fn error_code(&self) -> u8 {
        self.0.code()
    }
}

#[doc(hidden)]
pub trait VariantCode {
    fn error_code(&self) -> u8;
}

impl<E> VariantCode for Probe<'_, E> {
    #[inline(always)]
    fn error_code(&self) -> u8 {
        // Hashing is the only way to the number in a `Discriminant`.
        let mut low_byte = LowByte(0);
        core::mem::discriminant(self.0).hash(&mut low_byte);
        low_byte.finish() as u8
    }
}

struct LowByte(u8);

impl Hasher for LowByte {
    #[inline(always)]
    fn write(&mut self, bytes: &[u8]) {
        let low = if cfg!(target_endian = "little") {
            bytes.first()
        } else {
            bytes.last()
        };
        self.0 = low.copied().unwrap_or(0);
    }

    fn finish(&self) -> u64 {
        self.0.into()
    }
}

#[doc(hidden)]
pub trait LogFormatted {
    fn log_error(&self, node: &TaskNode);
}

#[cfg(feature = "defmt")]
impl<E: defmt::Format> LogFormatted for &&Probe<'_, E> {
    fn log_error(&self, node: &TaskNode) {
        defmt::error!("{=str}: {}", node.name, self.0);
    }
}

#[doc(hidden)]
pub trait LogDebug {
    fn log_error(&self, node: &TaskNode);
}

impl<E: core::fmt::Debug> LogDebug for &Probe<'_, E> {
    #[inline(always)]
    fn log_error(&self, _node: &TaskNode) {
        #[cfg(feature = "defmt")]
        defmt::error!("{=str}: {}", _node.name, defmt::Debug2Format(self.0));
        #[cfg(feature = "log")]
        log::error!(target: "chancery", "{}: {:?}", _node.name, self.0);
    }
}

/// The fault that follows is logged in any case, with the error's code.
#[doc(hidden)]
pub trait LogNothing {
    #[inline(always)]
    fn log_error(&self, _node: &TaskNode) {}
}

impl<E> LogNothing for Probe<'_, E> {}
