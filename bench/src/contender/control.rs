//! The control script's requests, which every supervisor takes in nearly the same words.

use embassy_supervisor::ControlOp;

use super::request;
use crate::graph::{LEAF, POOL};

pub fn deactivate_leaf() {
    request(&LEAF, ControlOp::Deactivate);
}

pub fn activate_leaf() {
    request(&LEAF, ControlOp::Activate);
}

pub fn mark_first_member_busy() {
    POOL[0].mark_busy();
}
