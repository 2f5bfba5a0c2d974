//! Members' reports of posts and comments.

pub mod create;
pub mod model;
pub mod queue;
pub mod store;
