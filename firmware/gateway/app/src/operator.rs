//! Carries out what clients ask of the graph, one command at a time.
//!
//! An HTTP worker cannot do it, because many commands stop that very worker.

use chancery::{ControlCommand, ControlOp, Profile, TaskNode};
use embassy_executor::Spawner;
use embassy_futures::select::select;
use embassy_sync::blocking_mutex::raw::CriticalSectionRawMutex;
use embassy_sync::channel::Channel;
use embassy_sync::signal::Signal;
use embassy_time::{Duration, Timer};

use crate::board::{Board, Target};
use crate::graph::{FULL, GRAPH, SUPERVISOR};

pub const QUEUED_COMMANDS: usize = 8;

static COMMANDS: Channel<CriticalSectionRawMutex, Command, QUEUED_COMMANDS> = Channel::new();
static REBOOT: Signal<CriticalSectionRawMutex, ()> = Signal::new();

#[derive(Clone, Copy)]
pub enum Command {
    Start(&'static TaskNode),
    Stop(&'static TaskNode),
    Restart(&'static TaskNode),
    Enter(&'static Profile),
    Sleep(Duration),
}

/// Returns `false` if the queue is full.
pub fn submit(command: Command) -> bool {
    COMMANDS.try_send(command).is_ok()
}

/// Stops the graph in order and resets the board, ahead of any command.
pub fn reboot() {
    REBOOT.signal(());
}

pub async fn run(spawner: Spawner) -> ! {
    select(obey(spawner), REBOOT.wait()).await;
    // The reset also deals with a node that would not stop.
    let _ = SUPERVISOR.try_teardown().await;
    SUPERVISOR.record_planned_reset();
    Target::reset()
}

// A fault that a call returns is in the node's status and the events too, where clients look for it.
async fn obey(spawner: Spawner) {
    let control = |node, op| SUPERVISOR.apply_control(ControlCommand { node, op }, spawner);
    let mut profile: &Profile = &FULL;
    loop {
        match COMMANDS.receive().await {
            Command::Start(node) => control(node, ControlOp::Activate).await,
            Command::Stop(node) => control(node, ControlOp::Deactivate).await,
            Command::Restart(node) => _ = SUPERVISOR.try_restart(node).await,
            Command::Enter(next) => {
                profile = next;
                let _ = SUPERVISOR.try_enter(profile).await;
            }
            Command::Sleep(duration) => {
                // The pool finds its own size again.
                let is_up = |node: &&TaskNode| node.is_running() && node.pool_index().is_none();
                let were_up = GRAPH.nodes.map(|node| node.filter(is_up));
                let _ = SUPERVISOR.try_teardown().await;
                // A product would enter a low-power mode here.
                Timer::after(duration).await;
                let _ = SUPERVISOR.try_enter(profile).await;
                // A client may have started more than the profile has.
                for node in were_up.into_iter().flatten() {
                    control(node, ControlOp::Activate).await;
                }
            }
        }
    }
}
