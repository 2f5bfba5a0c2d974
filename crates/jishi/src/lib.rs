//! The command line and the settings.

pub mod cli;
pub mod config;

mod contract;
mod memory;
mod serve;

pub use crate::serve::serve;
