//! Memory that several tasks, tiers and cores share, on targets with no compare-and-swap.

use core::cell::Cell;
use core::marker::PhantomData;
use core::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, Ordering};

use critical_section::{CriticalSection, Mutex};

/// A value that fits one byte. Zero is its initial value.
pub(crate) trait Packed: Copy {
    fn pack(self) -> u8;
    fn unpack(bits: u8) -> Self;
}

impl Packed for u8 {
    #[inline(always)]
    fn pack(self) -> u8 {
        self
    }

    #[inline(always)]
    fn unpack(bits: u8) -> Self {
        bits
    }
}

impl Packed for bool {
    #[inline(always)]
    fn pack(self) -> u8 {
        self.into()
    }

    #[inline(always)]
    fn unpack(bits: u8) -> Self {
        bits != 0
    }
}

/// Declares a field-less enum that is [`Packed`]. The first variant is the initial value.
macro_rules! packed_enum {
    (
        $(#[$meta:meta])*
        $visibility:vis enum $name:ident {
            $(#[$first_meta:meta])* $first:ident,
            $($(#[$variant_meta:meta])* $variant:ident,)*
        }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        #[repr(u8)]
        $visibility enum $name {
            $(#[$first_meta])* $first,
            $($(#[$variant_meta])* $variant,)*
        }

        impl $crate::cell::Packed for $name {
            #[inline(always)]
            fn pack(self) -> u8 {
                self as u8
            }

            #[inline(always)]
            fn unpack(bits: u8) -> Self {
                match bits {
                    $(_ if bits == Self::$variant as u8 => Self::$variant,)*
                    _ => Self::$first,
                }
            }
        }
    };
}
pub(crate) use packed_enum;

/// Makes a wrapper of one `u8` [`Packed`].
macro_rules! packed_newtype {
    ($name:ident) => {
        impl $crate::cell::Packed for $name {
            #[inline(always)]
            fn pack(self) -> u8 {
                self.0
            }

            #[inline(always)]
            fn unpack(bits: u8) -> Self {
                Self(bits)
            }
        }
    };
}
pub(crate) use packed_newtype;

/// Declares a set of flags that is [`Packed`].
macro_rules! packed_flags {
    ($(#[$meta:meta])* $visibility:vis struct $name:ident { $($flags:tt)* }) => {
        bitflags::bitflags! {
            $(#[$meta])*
            #[derive(Clone, Copy, Debug, PartialEq, Eq)]
            $visibility struct $name: u8 { $($flags)* }
        }

        impl $crate::cell::Packed for $name {
            #[inline(always)]
            fn pack(self) -> u8 {
                self.bits()
            }

            #[inline(always)]
            fn unpack(bits: u8) -> Self {
                Self::from_bits_retain(bits)
            }
        }

        impl $name {
            /// These flags if `condition` holds, otherwise none.
            #[inline(always)]
            #[allow(dead_code, reason = "not every set is built from conditions")]
            pub(crate) fn when(self, condition: bool) -> Self {
                if condition { self } else { Self::empty() }
            }
        }
    };
}
pub(crate) use packed_flags;

/// A byte that anyone may read. Its writers exclude each other, by a critical section or by the
/// engine's lock, and that also orders their writes.
#[repr(transparent)]
pub(crate) struct Byte<T = u8>(AtomicU8, PhantomData<T>);

impl<T: Packed> Byte<T> {
    pub(crate) const fn new() -> Self {
        Self(AtomicU8::new(0), PhantomData)
    }

    #[inline(always)]
    pub(crate) fn get(&self) -> T {
        T::unpack(self.0.load(Ordering::Relaxed))
    }

    #[inline(always)]
    pub(crate) fn set(&self, value: T) {
        self.0.store(value.pack(), Ordering::Relaxed);
    }

    /// An enum's variant as an index into a table of 16, with no check of its range.
    #[inline(always)]
    pub(crate) fn index(&self) -> usize {
        usize::from(self.0.load(Ordering::Relaxed) & 15)
    }

    /// Reads outside a critical section, and sees what came before the matching [`Self::publish`].
    #[inline(always)]
    pub(crate) fn acquire(&self) -> T {
        T::unpack(self.0.load(Ordering::Acquire))
    }

    #[inline(always)]
    pub(crate) fn publish(&self, value: T) {
        self.0.store(value.pack(), Ordering::Release);
    }

    /// Clears, then sets, bits in one critical section. Returns the earlier value.
    #[inline(always)]
    pub(crate) fn modify(&self, clear: T, set: T) -> T {
        T::unpack(modify(&self.0, clear.pack(), set.pack()))
    }
}

#[inline(never)]
fn modify(byte: &AtomicU8, clear: u8, set: u8) -> u8 {
    critical_section::with(|_| {
        let old = byte.load(Ordering::Relaxed);
        byte.store(old & !clear | set, Ordering::Release);
        old
    })
}

macro_rules! relaxed_integer {
    ($(#[$meta:meta])* $name:ident, $atomic:ty, $integer:ty) => {
        $(#[$meta])*
        #[repr(transparent)]
        pub(crate) struct $name($atomic);

        impl $name {
            pub(crate) const fn new() -> Self {
                Self(<$atomic>::new(0))
            }

            #[inline(always)]
            pub(crate) fn get(&self) -> $integer {
                self.0.load(Ordering::Relaxed)
            }

            #[inline(always)]
            pub(crate) fn set(&self, value: $integer) {
                self.0.store(value, Ordering::Relaxed);
            }

            /// Adds, wrapping. Not atomic: the caller excludes other writers.
            #[inline(always)]
            pub(crate) fn add(&self, amount: i32) {
                self.set(self.get().wrapping_add(amount as $integer));
            }
        }
    };
}

relaxed_integer!(
    /// Like [`Byte`], with 16 bits.
    Half, AtomicU16, u16
);
relaxed_integer!(
    /// Like [`Byte`], with 32 bits.
    Word, AtomicU32, u32
);

/// A value that is no integer, such as a reference, read and written in a critical section.
#[repr(transparent)]
pub(crate) struct Guarded<T>(Mutex<Cell<Option<T>>>);

impl<T> Guarded<T> {
    pub(crate) const fn new() -> Self {
        Self(Mutex::new(Cell::new(None)))
    }

    #[inline(always)]
    pub(crate) fn cell<'a>(&'a self, section: CriticalSection<'a>) -> &'a Cell<Option<T>> {
        self.0.borrow(section)
    }

    /// The earlier value is the caller's to drop, outside the critical section.
    #[inline]
    pub(crate) fn replace(&self, value: Option<T>) -> Option<T> {
        critical_section::with(|section| self.cell(section).replace(value))
    }

    #[inline]
    pub(crate) fn get(&self) -> Option<T>
    where
        T: Copy,
    {
        critical_section::with(|section| self.cell(section).get())
    }
}
