//! The future of [`Supervisor::run`].

use core::pin::Pin;
use core::task::{Context, Poll};

use crate::Supervisor;
use crate::call::Call;
use crate::engine::Sweep;
use crate::exit::Never;

pub(crate) struct Run<'a, const N: usize> {
    supervisor: &'a Supervisor<N>,
    boot: Option<Call<Sweep>>,
    #[cfg(feature = "pool")]
    driver: crate::pool::Driver,
}

impl<'a, const N: usize> Run<'a, N> {
    pub(crate) fn new(supervisor: &'a Supervisor<N>) -> Self {
        #[cfg(feature = "control")]
        supervisor.plan.count_servers(1);
        Self {
            supervisor,
            boot: Some(Call::sweeping(supervisor.plan, Sweep::Start)),
            #[cfg(feature = "pool")]
            driver: crate::pool::Driver::default(),
        }
    }
}

impl<const N: usize> Future for Run<'_, N> {
    type Output = Never;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Never> {
        let (this, waker) = (self.get_mut(), context.waker());
        let plan = this.supervisor.plan;
        if let Some(call) = &mut this.boot
            && let Poll::Ready(result) = call.poll_outcome(waker)
        {
            plan.insist(result);
            this.boot = None;
        }
        // Requests and pools are served during the boot too, so that a slow node holds neither up.
        #[cfg(feature = "control")]
        plan.serve(waker);
        #[cfg(feature = "pool")]
        this.driver.poll(this.supervisor.pools, waker);
        Poll::Pending
    }
}

#[cfg(feature = "control")]
impl<const N: usize> Drop for Run<'_, N> {
    fn drop(&mut self) {
        self.supervisor.plan.count_servers(-1);
    }
}
