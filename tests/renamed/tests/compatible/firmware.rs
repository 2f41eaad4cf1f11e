//! The program in src/lib.rs.

use chancery_renamed_tests::{BUS, DISPLAY, supervise};
use chancery_sim::Sim;
use embassy_supervisor::{ControlOp, request_control};

#[chancery_sim::test]
async fn it_boots_and_obeys_requests(sim: Sim) {
    let running = async || {
        sim.settle().await;
        [BUS.is_running(), DISPLAY.is_running()]
    };
    sim.spawner().spawn(supervise(sim.spawner()).unwrap());
    assert_eq!(running().await, [true, true]);
    request_control(&BUS, ControlOp::Deactivate);
    assert_eq!(running().await, [false, false]);
    request_control(&DISPLAY, ControlOp::Activate);
    assert_eq!(running().await, [true, true]);
}
