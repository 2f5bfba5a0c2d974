//! Comments, with one level of replies.

pub mod model;
pub mod page;
mod read;
pub mod request;
pub mod store;
pub mod view;
mod write;
