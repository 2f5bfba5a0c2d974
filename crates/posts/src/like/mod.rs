//! Likes.

mod batch;
pub mod service;
mod set;
pub mod store;
