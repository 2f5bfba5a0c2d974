//! Sections. There are few, so each instance caches all of them as they were at one moment.

mod edit;
pub mod model;
pub mod patch;
mod read;
pub mod tree;
