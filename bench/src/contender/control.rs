//! The control script's requests, which every supervisor takes in nearly the same words.

use embassy_supervisor::ControlOp;

use crate::graph::{LEAF, POOL};

pub fn deactivate_leaf() {
    request(ControlOp::Deactivate);
}

pub fn activate_leaf() {
    request(ControlOp::Activate);
}

pub fn mark_first_member_busy() {
    POOL[0].mark_busy();
}

fn request(op: ControlOp) {
    #[cfg(not(feature = "peer-0-12"))]
    embassy_supervisor::request_control(&LEAF, op);
    #[cfg(feature = "peer-0-12")]
    assert!(embassy_supervisor::try_request_control(&LEAF, op).is_ok());
}
