//! Drafts, which only their author sees.

pub mod patch;
mod read;
mod save;
pub mod store;
pub mod view;
