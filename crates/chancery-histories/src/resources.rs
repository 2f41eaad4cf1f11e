//! The values that pass through slots. Each accounts for itself.

use crate::audit::outside_critical_section;
use crate::scene::scene;

/// Lent to one node, from the beginning of a history to its end.
pub struct Token;

impl Drop for Token {
    fn drop(&mut self) {
        // Unwinding from another broken promise drops the workers too.
        assert!(std::thread::panicking(), "P4: a lent resource was dropped");
    }
}

/// Shared, and good for as long as the run that provided it.
#[derive(Clone, Copy, Debug)]
pub struct Handle {
    pub run: u32,
}

/// Consumed, and likewise good for one run of its provider.
pub struct Parcel {
    pub run: u32,
}

impl Parcel {
    pub fn new(run: u32) -> Self {
        scene().parcels.update(|count| count + 1);
        Self { run }
    }
}

impl Drop for Parcel {
    fn drop(&mut self) {
        outside_critical_section("a resource's destructor");
        scene().parcels.update(|count| count - 1);
    }
}
