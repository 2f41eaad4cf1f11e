//! Requests to activate and deactivate nodes, from anywhere, in order, and never dropped.
//!
//! A queue of fixed length could fill up. So each node has room for its newest request of each
//! kind, and a request's place in the order is a ticket number.

use core::future::poll_fn;
use core::task::{Poll, Waker};

use embassy_executor::Spawner;

use crate::call::Call;
use crate::cell::{Byte, Guarded, Half};
use crate::engine::{NodeSet, Verb};
use crate::plan::{GraphFlags, Plan};
use crate::seat::Seat;
use crate::supervisor::{or_fault, spawning};
use crate::{Fault, Supervisor, TaskNode};

/// Which way to drive a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum ControlOp {
    /// Enables the node and its dependencies, and starts or resumes them. Held dependents return.
    /// While the graph is torn down, they start at the next bring-up instead.
    Activate,
    /// Disables the node, or its whole pool. Its dependents stop first, and are held.
    Deactivate,
}

/// A request, as [`wait_control`] gives it and [`Supervisor::apply_control`] takes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct ControlCommand {
    /// The node that was named.
    pub node: &'static TaskNode,
    /// What was asked of it.
    pub op: ControlOp,
}

impl ControlCommand {
    fn verb(self) -> Verb {
        match self.op {
            ControlOp::Activate => Verb::Activate,
            ControlOp::Deactivate => Verb::Deactivate,
        }
    }
}

/// A node's waiting request of each kind, or 0. Like all state here, written in critical sections.
pub(crate) struct Tickets([Half; 2]);

impl Tickets {
    pub(crate) const fn new() -> Self {
        Self([Half::new(), Half::new()])
    }
}

pub(crate) struct GraphRequests {
    /// The next in the list of graphs that have ever had a request.
    next: Guarded<&'static Plan>,
    /// How many `run` futures serve the graph.
    servers: Half,
    listed: Byte<bool>,
    /// Every node with a request has an id from `first` to `last`, if `waiting` is not 0.
    first: Byte,
    last: Byte,
    waiting: Half,
}

impl GraphRequests {
    pub(crate) const fn new() -> Self {
        Self {
            next: Guarded::new(),
            servers: Half::new(),
            listed: Byte::new(),
            first: Byte::new(),
            last: Byte::new(),
            waiting: Half::new(),
        }
    }
}

struct Mailbox {
    graphs: Guarded<&'static Plan>,
    server: Seat,
    /// Starts again whenever no request waits.
    last_ticket: Half,
    waiting: Half,
}

static MAILBOX: Mailbox = Mailbox {
    graphs: Guarded::new(),
    server: Seat::new(),
    last_ticket: Half::new(),
    waiting: Half::new(),
};

/// [`Plan::record_requests`]. A pointer, so that firmware that never calls `run` does not link it.
static RECORD: Guarded<fn(&'static Plan)> = Guarded::new();

/// Queues a request for [`Supervisor::run`] or [`wait_control`]. May be called from an interrupt.
///
/// No request is dropped. One that repeats a waiting request, for the same node and of the same
/// kind, moves it to the back. Order across nodes holds until the requests have gone from one node
/// to another 32,767 times without the queue once being empty; a node's own order always holds.
///
/// ```
/// # use chancery::{ControlOp, Supervisor, TaskNode, request_control, supervisor_graph, wait_control};
/// # async fn serve(node: &'static TaskNode) { node.wait_shutdown().await }
/// supervisor_graph! { node OTA = Terminate, task: serve, disabled; }
///
/// # fn main() { chancery_sim::run(async |sim| { let spawner = sim.spawner();
/// let supervisor = Supervisor::new(&GRAPH);
/// supervisor.start(spawner).await.unwrap();
///
/// request_control(&OTA, ControlOp::Activate);
/// supervisor.apply_control(wait_control().await, spawner).await;
/// assert!(OTA.is_running());
/// # }) }
/// ```
pub fn request_control(node: &'static TaskNode, op: ControlOp) {
    let graph = &node.plan.shared.requests;
    let tickets = &node.handle.tickets.0;
    let (own, other) = (&tickets[op as usize], &tickets[1 - op as usize]);
    critical_section::with(|section| {
        if !graph.listed.get() {
            graph.listed.set(true);
            graph
                .next
                .cell(section)
                .set(MAILBOX.graphs.cell(section).replace(Some(node.plan)));
        }
        let (first, last) = match graph.waiting.get() {
            0 => (node.id, node.id),
            _ => (
                graph.first.get().min(node.id),
                graph.last.get().max(node.id),
            ),
        };
        graph.first.set(first);
        graph.last.set(last);
        let last_ticket = if MAILBOX.waiting.get() == 0 {
            0
        } else {
            MAILBOX.last_ticket.get()
        };
        // A flood of requests for one node uses up no tickets, as it passes no other node's.
        let holds_last = own.get() != 0
            && own.get().max(other.get()) == last_ticket
            && (own.get() == last_ticket || own.get() + 1 == last_ticket);
        let ticket = last_ticket.saturating_add((!holds_last).into());
        if own.get() == 0 {
            graph.waiting.add(1);
            MAILBOX.waiting.add(1);
        }
        own.set(ticket);
        other.set(other.get().min(ticket - 1));
        MAILBOX.last_ticket.set(ticket);
    });
    MAILBOX.server.wake();
}

/// Takes the oldest request of any graph, waiting for one if need be. Safe to drop.
pub async fn wait_control() -> ControlCommand {
    let take = || {
        take_oldest(|| {
            let graphs = core::iter::successors(MAILBOX.graphs.get(), |plan| {
                plan.shared.requests.next.get()
            });
            graphs
                .filter(|plan| plan.shared.requests.waiting.get() != 0)
                .filter_map(Plan::oldest_request)
                .min_by_key(|&(ticket, _)| ticket)
        })
    };
    poll_fn(|context| {
        let taken = take().or_else(|| {
            MAILBOX.server.register(context.waker());
            take()
        });
        taken.map_or(Poll::Pending, Poll::Ready)
    })
    .await
}

impl Plan {
    /// The node that holds the lowest ticket, and that ticket.
    #[inline(never)]
    fn oldest_request(&self) -> Option<(u16, &'static TaskNode)> {
        let graph = &self.shared.requests;
        let ids = usize::from(graph.first.get())..usize::from(graph.last.get()) + 1;
        let (mut lowest, mut holder) = (u16::MAX, None);
        for &node in self.nodes.get(ids)? {
            for ticket in &node.handle.tickets.0 {
                // No ticket, which is 0, becomes the highest.
                let place = ticket.get().wrapping_sub(1);
                if place < lowest {
                    (lowest, holder) = (place, Some(node));
                }
            }
        }
        holder.map(|node| (lowest + 1, node))
    }
}

/// Takes the request that `find` names, searching again if the requests changed meanwhile.
#[inline(always)]
fn take_oldest(find: impl Fn() -> Option<(u16, &'static TaskNode)>) -> Option<ControlCommand> {
    loop {
        // With no request waiting, the last ticket is no bound: the numbers are about to start again.
        let newest = critical_section::with(|_| {
            (MAILBOX.waiting.get() != 0).then(|| MAILBOX.last_ticket.get())
        })?;
        let (ticket, node) = find()?;
        // A request from after the search began may be younger than one that it passed over.
        if ticket <= newest
            && let Some(op) = node.redeem(ticket)
        {
            return Some(ControlCommand { node, op });
        }
    }
}

impl TaskNode {
    /// Takes the older of its requests, as the two may have swapped tickets during the search.
    /// `None` if it no longer holds the ticket.
    fn redeem(&self, ticket: u16) -> Option<ControlOp> {
        let tickets = &self.handle.tickets.0;
        critical_section::with(|_| {
            let [on, off] = [tickets[0].get(), tickets[1].get()];
            let op = match on.wrapping_sub(1) < off.wrapping_sub(1) {
                _ if on != ticket && off != ticket => return None,
                true => ControlOp::Activate,
                false => ControlOp::Deactivate,
            };
            tickets[op as usize].set(0);
            self.plan.shared.requests.waiting.add(-1);
            MAILBOX.waiting.add(-1);
            Some(op)
        })
    }
}

impl Plan {
    /// Changes the number of `run` futures that serve this graph.
    pub(crate) fn count_servers(&self, change: i32) {
        critical_section::with(|section| {
            RECORD.cell(section).set(Some(Self::record_requests));
            self.shared.requests.servers.add(change);
        });
    }

    /// Records the intent of every waiting request, and has `waker` woken for the next.
    ///
    /// It does not wait for the graph, so a slow node delays no other request.
    pub(crate) fn serve(&'static self, waker: &Waker) {
        let shared = self.shared;
        MAILBOX.server.register(waker);
        if shared.requests.waiting.get() != 0
            && let Some(lock) = self.lock_or_wait(waker)
        {
            self.record_requests();
            if shared.calls.get() != 0 {
                shared.callers.wake();
            }
            lock.release(GraphFlags::empty());
        }
    }

    /// For a call that is about to record its intent, which is newer than these.
    #[inline(always)]
    pub(crate) fn record_older_requests(&'static self) {
        if let Some(record) = RECORD.get()
            && self.shared.requests.servers.get() != 0
        {
            record(self);
        }
    }

    /// Under the lock. Takes only those that wait now, so that an interrupt cannot keep it held.
    #[inline(never)]
    fn record_requests(&'static self) {
        let waiting = 0..self.shared.requests.waiting.get();
        for command in waiting.map_while(|_| take_oldest(|| self.oldest_request())) {
            self.request(command.verb(), command.node, &mut NodeSet::default());
        }
    }
}

impl<const N: usize> Supervisor<N> {
    /// Carries out a request on the node's own graph, and waits for the nodes that it moves.
    ///
    /// A failure to start stays in the node's status; a node that does not stop in time is fatal.
    pub fn apply_control(
        &self,
        command: ControlCommand,
        spawner: Spawner,
    ) -> impl Future<Output = ()> + use<N> {
        spawning(
            Call::on(command.node, command.verb()),
            spawner,
            Plan::insist_on_stops,
        )
    }

    /// [`apply_control`](Self::apply_control), returning any fault.
    pub fn try_apply_control(
        &self,
        command: ControlCommand,
        spawner: Spawner,
    ) -> impl Future<Output = Result<(), Fault>> + use<N> {
        spawning(Call::on(command.node, command.verb()), spawner, or_fault)
    }
}
