//! The word filter, for everything that members write, and the lists that operators keep for it.

pub mod errors;
mod filter;
mod fold;
mod lists;
mod look_alikes;
mod matcher;
mod patch;
mod service;
mod skeleton;

pub use crate::filter::Filter;
pub use crate::fold::search_key;
pub use crate::lists::Lists;
pub use crate::patch::{WordChanges, WordListsPatch};
pub use crate::service::{Findings, SavedLists, Trial, WordLists, Words};
pub use crate::skeleton::ADDRESS_MARK;
