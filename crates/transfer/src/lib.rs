//! Moving data in and out: import, export, backup and restore.

pub mod backup;
pub mod errors;
pub mod export;
pub mod import;
mod settings;

pub use crate::settings::{AccountWriter, Settings};
