//! Feeds. An order gives a page of ids, and the cache gives the posts.

pub mod caches;
pub mod filter;
mod first_page;
mod hot;
mod json;
mod latest;
pub mod read;
