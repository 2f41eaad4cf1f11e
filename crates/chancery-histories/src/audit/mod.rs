//! The oracles. Each panics, naming the promise, when what the workers observe breaks it.

pub mod faults;
pub mod order;
pub mod results;
pub mod settled;
pub mod status;
pub mod timing;

pub fn outside_critical_section(what: &str) {
    let is_inside: bool = chancery_sim::in_critical_section();
    assert!(!is_inside, "P9: {what} ran in a critical section");
}
