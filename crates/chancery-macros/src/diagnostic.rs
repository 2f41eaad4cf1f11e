//! Collecting errors, and suggesting what a misspelt word was meant to be.

use std::fmt::Display;

use proc_macro2::Span;

/// Gathers errors so that one compilation shows them all.
#[derive(Default)]
pub(crate) struct Errors(Option<syn::Error>);

impl Errors {
    pub fn push(&mut self, error: syn::Error) {
        match &mut self.0 {
            Some(errors) => errors.combine(error),
            None => self.0 = Some(error),
        }
    }

    pub fn report(&mut self, span: Span, message: impl Display) {
        self.push(syn::Error::new(span, message));
    }

    /// Keeps the error of a step that others can do without.
    pub fn recover<T>(&mut self, result: syn::Result<T>) -> Option<T> {
        result.map_err(|error| self.push(error)).ok()
    }

    pub fn finish(self) -> syn::Result<()> {
        self.0.map_or(Ok(()), Err)
    }
}

/// Below this Jaro similarity a suggestion is more likely to mislead than to help.
const MIN_SIMILARITY: f64 = 0.7;

/// Jaro sees no swapped letters in a word of three, where one slip is worth as much as any other.
fn similarity(word: &str, known: &str) -> f64 {
    let one_slip = known.len() >= 3 && strsim::osa_distance(word, known) == 1;
    strsim::jaro(word, known).max(if one_slip { 0.75 } else { 0.0 })
}

/// "did you mean ..?" with the candidate most like `word`, or the fallback advice if none is near.
pub(crate) fn suggestion(
    word: &str,
    candidates: impl IntoIterator<Item = impl AsRef<str>>,
    fallback: &str,
) -> String {
    let word = word.to_lowercase();
    let nearest = candidates
        .into_iter()
        .map(|known| (similarity(&word, &known.as_ref().to_lowercase()), known))
        .filter(|(similarity, _)| *similarity > MIN_SIMILARITY)
        .min_by(|(left, _), (right, _)| right.total_cmp(left));
    match nearest {
        Some((_, known)) => format!("did you mean `{}`?", known.as_ref()),
        None => fallback.to_owned(),
    }
}
