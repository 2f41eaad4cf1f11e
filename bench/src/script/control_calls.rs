//! Makes each call of the `control` and `pool` features. The script itself is the driver loop.

use embassy_executor::Spawner;
use embassy_supervisor::{request_scale, wait_control};

use crate::contender::{self, Supervisor, pass};
use crate::graph::{GRAPH, NODE_COUNT, POOL};

#[embassy_executor::task]
pub async fn run(spawner: Spawner) {
    let supervisor = Supervisor::new(&GRAPH);
    window!("boot", starts: NODE_COUNT + 1, stops: 0, supervisor.start(pass(&spawner)).await);

    time_calls! { node = &POOL[0]; "request_control" => contender::deactivate_leaf(), }
    let command;
    window!("nothing", starts: 0, stops: 0, ());
    window!("wait_control", starts: 0, stops: 0, command = wait_control().await);
    window!("deactivate", starts: 0, stops: 1,
        supervisor.apply_control(command, pass(&spawner)).await);
    contender::activate_leaf();
    let command = wait_control().await;
    window!("activate", starts: 1, stops: 0,
        supervisor.apply_control(command, pass(&spawner)).await);

    // With no driver to hear them, these change nothing else.
    time_calls! { node = &POOL[0];
        "mark_busy" => node.mark_busy(),
        "is_busy" => node.is_busy(),
        "mark_idle" => node.mark_idle(),
    }
    window!("drive", starts: 0, stops: 0, spawner.spawn(drive_pools(spawner).unwrap()));
    time_calls! { node = &POOL[0]; "request_scale" => request_scale(), }
    crate::probe::finish();
}

#[embassy_executor::task]
async fn drive_pools(spawner: Spawner) {
    Supervisor::new(&GRAPH).run_pools(pass(&spawner)).await;
    panic!("the driver returned a fault");
}
