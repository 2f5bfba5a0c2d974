//! The command line and the settings.

// An optimised build lays out nested futures deeper than the default allows.
#![recursion_limit = "256"]

pub mod cli;
pub mod config;

mod contract;
mod serve;

pub use crate::serve::serve;
