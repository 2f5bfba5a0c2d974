//! A post's poll.

pub mod model;
pub mod patch;
pub mod store;
pub mod view;
pub mod vote;
