//! Moving data in and out: import, export, backup and restore.

// An optimised build lays out nested futures deeper than the default allows.
#![recursion_limit = "256"]

pub mod backup;
pub mod errors;
pub mod export;
pub mod import;
mod settings;

pub use crate::settings::{AccountWriter, Settings};
