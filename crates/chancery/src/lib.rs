//! A task supervisor for embassy firmware.
#![no_std]
