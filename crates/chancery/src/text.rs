//! Messages that are written once, and printed through both `core::fmt` and `defmt`.

use core::fmt;

/// The variable part of a [`Sentence`].
#[derive(Clone, Copy)]
pub(crate) enum Word {
    Text(&'static str),
    Number(u32),
}

/// Fixed text around one word.
#[derive(Clone, Copy)]
pub(crate) struct Sentence {
    before: &'static str,
    word: Word,
    after: &'static str,
}

impl Sentence {
    pub(crate) const EMPTY: Self = Self::new("", Word::Text(""), "");

    pub(crate) const fn new(before: &'static str, word: Word, after: &'static str) -> Self {
        Self {
            before,
            word,
            after,
        }
    }
}

impl From<&'static str> for Sentence {
    fn from(text: &'static str) -> Self {
        Self::new(text, Word::Text(""), "")
    }
}

/// Uses `write_str` alone: `{}` on a string or a number would link `core::fmt`'s padding.
pub(crate) fn write(formatter: &mut fmt::Formatter<'_>, sentences: &[Sentence]) -> fmt::Result {
    sentences.iter().try_for_each(|sentence| {
        formatter.write_str(sentence.before)?;
        match sentence.word {
            Word::Text(text) => formatter.write_str(text)?,
            Word::Number(number) => formatter.write_str(itoa::Buffer::new().format(number))?,
        }
        formatter.write_str(sentence.after)
    })
}

#[cfg(feature = "defmt")]
pub(crate) fn encode(formatter: defmt::Formatter<'_>, sentences: &[Sentence]) {
    for &Sentence {
        before,
        word,
        after,
    } in sentences
    {
        match word {
            Word::Text(text) => defmt::write!(formatter, "{=str}{=str}{=str}", before, text, after),
            Word::Number(number) => {
                defmt::write!(formatter, "{=str}{=u32}{=str}", before, number, after);
            }
        }
    }
}

/// Implements `Display` and `defmt::Format` from an array of sentences.
macro_rules! describe {
    ($type:ty, |$value:ident| $sentences:expr) => {
        impl core::fmt::Display for $type {
            fn fmt(&self, formatter: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                let $value = self;
                $crate::text::write(formatter, &$sentences)
            }
        }

        #[cfg(feature = "defmt")]
        impl defmt::Format for $type {
            fn format(&self, formatter: defmt::Formatter<'_>) {
                let $value = self;
                $crate::text::encode(formatter, &$sentences);
            }
        }
    };
}
pub(crate) use describe;

/// Logs one value that is both `Display` and `defmt::Format`, through whichever is enabled.
macro_rules! log_value {
    ($level:ident, $value:expr) => {
        log_value!($level, "{}", $value)
    };
    ($level:ident, $format:literal, $value:expr) => {{
        #[cfg(feature = "defmt")]
        defmt::$level!($format, $value);
        #[cfg(feature = "log")]
        log::$level!(target: "chancery", $format, $value);
        #[cfg(not(any(feature = "defmt", feature = "log")))]
        let _ = || $value;
    }};
}
pub(crate) use log_value;

/// Whether [`log_value`] does anything.
pub(crate) const LOGGING: bool = cfg!(any(feature = "defmt", feature = "log"));
