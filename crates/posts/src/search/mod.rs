//! Finding posts by their words.

pub mod index;
pub mod query;
