//! Virtual-time test kit.
