//! The control script's requests, which every supervisor takes in nearly the same words.

use embassy_supervisor::ControlOp;
#[cfg(not(feature = "peer-0-12"))]
use embassy_supervisor::request_control;
#[cfg(feature = "peer-0-12")]
use embassy_supervisor::try_request_control as request_control;

use crate::graph::{LEAF, POOL};
use crate::script::Outcome;

pub fn deactivate_leaf() {
    request_control(&LEAF, ControlOp::Deactivate).check();
}

pub fn activate_leaf() {
    request_control(&LEAF, ControlOp::Activate).check();
}

pub fn mark_first_member_busy() {
    POOL[0].mark_busy();
}
