//! Named sets of nodes to run.

use crate::call::{Call, Interest, Request};
use crate::engine::{Blame, Outcome};
use crate::fault::FaultCode;
use crate::plan::{Goal, GraphFlags, Plan};

/// A named set of nodes to run, declared with `profile NAME = [..];`.
///
/// See [`Supervisor::enter`](crate::Supervisor::enter).
pub struct Profile {
    /// The static's name in lower case, with `-` for `_`.
    pub name: &'static str,
    plan: &'static Plan,
    goal: Goal,
    /// In order: the nodes that it names, and those that they need and demand does not start.
    ids: &'static [u8],
}

impl Profile {
    #[doc(hidden)]
    pub const fn new(
        name: &'static str,
        plan: &'static Plan,
        index: u8,
        ids: &'static [u8],
    ) -> Self {
        Self {
            name,
            plan,
            goal: Goal::profile(index),
            ids,
        }
    }

    /// Whether this profile was entered, with no bring-up, teardown or other profile since.
    pub fn is_current(&self) -> bool {
        self.plan.shared.goal.get() == self.goal
    }

    #[inline(always)]
    pub(crate) fn entering(&'static self) -> Call<&'static Self> {
        Call::new(self.plan, Interest::Graph, self)
    }
}

impl Request for &'static Profile {
    fn record(&mut self, plan: &'static Plan, _caller: u32) -> Result<(), Blame> {
        if !plan.nodes.is_empty() && !plan.shared.flags.get().contains(GraphFlags::ATTACHED) {
            return Err(plan.node(0).blame(FaultCode::ASLEEP));
        }
        plan.select(self.goal, self.ids);
        Ok(())
    }

    fn outcome(&self, plan: &'static Plan) -> Outcome {
        plan.sweep_outcome(self.goal)
    }
}
