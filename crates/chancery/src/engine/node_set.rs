//! A set of ids, and the walks along dependencies that grow one.

use crate::plan::Plan;

#[derive(Clone, Default)]
pub(crate) struct NodeSet {
    words: [u32; 8],
    /// No id in it is this high, which ends a search early.
    end: usize,
}

impl NodeSet {
    #[inline(always)]
    pub(crate) fn of(id: u8) -> Self {
        let mut set = Self::default();
        set.insert(id);
        set
    }

    #[inline(never)]
    pub(crate) fn insert(&mut self, id: u8) {
        self.words[usize::from(id / 32)] |= 1 << (id % 32);
        self.end = self.end.max(usize::from(id) + 1);
    }

    #[inline(always)]
    pub(super) fn remove(&mut self, id: u8) {
        self.words[usize::from(id / 32)] &= !(1 << (id % 32));
    }

    pub(crate) fn contains(&self, id: u8) -> bool {
        self.words[usize::from(id / 32)] >> (id % 32) & 1 != 0
    }

    #[inline(never)]
    pub(super) fn extend(&mut self, ids: &[u8]) {
        ids.iter().for_each(|&id| self.insert(id));
    }

    /// The lowest id that is at least `from`.
    #[inline(never)]
    fn first_from(&self, mut from: usize) -> Option<u8> {
        while from < self.end {
            match self.words[from / 32 % 8] >> (from % 32) {
                0 => from = (from | 31) + 1,
                rest => return Some((from as u32 + rest.trailing_zeros()) as u8),
            }
        }
        None
    }

    /// The highest id that is below `limit`.
    #[inline(never)]
    fn last_below(&self, mut limit: usize) -> Option<u8> {
        loop {
            let last = limit.checked_sub(1)?;
            match self.words[last / 32 % 8] << (31 - last % 32) {
                0 => limit = last & !31,
                rest => return Some((last as u32 - rest.leading_zeros()) as u8),
            }
        }
    }

    #[inline(always)]
    pub(crate) fn iter(&self) -> impl Iterator<Item = u8> + '_ {
        let mut from = 0;
        core::iter::from_fn(move || {
            self.first_from(from)
                .inspect(|&id| from = usize::from(id) + 1)
        })
    }

    /// Calls `each` for every id, lowest first. Dependents have higher ids, so it also gets to
    /// those that it adds.
    #[inline(always)]
    pub(super) fn walk_up(&mut self, mut each: impl FnMut(&mut Self, u8)) {
        let mut from = 0;
        while let Some(id) = self.first_from(from) {
            from = usize::from(id) + 1;
            each(self, id);
        }
    }

    /// [`Self::walk_up`] the other way, for adding dependencies.
    #[inline(always)]
    pub(super) fn walk_down(&mut self, mut each: impl FnMut(&mut Self, u8)) {
        let mut limit = self.end;
        while let Some(id) = self.last_below(limit) {
            limit = id.into();
            each(self, id);
        }
    }
}

impl Plan {
    /// Adds everything that depends on a node in the set.
    #[inline(never)]
    pub(super) fn add_dependents(&self, set: &mut NodeSet) {
        set.walk_up(|set, id| set.extend(self.node(id).spec.dependents()));
    }
}
