//! The checks of `jishi reconcile`.

pub mod all;
pub mod checks;
mod orders;
mod orphans;
mod search_index;
