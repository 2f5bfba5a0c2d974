//! Posts: the small row that lists read, and the full post that only its own page reads.

pub mod body_store;
pub mod changes;
pub mod counters;
pub mod edit;
pub mod model;
pub mod moderate;
pub mod patch;
mod publish;
mod read;
mod render;
mod revision;
pub mod source;
pub mod store;
mod validate;
pub mod view;
