//! The pages. Each reads what the API would answer, as JSON, and holds no rule of its own.

pub mod audit;
pub mod bulk_edits;
pub mod comments;
pub mod fields;
pub mod imports;
pub mod jobs;
pub mod keys;
pub mod maintenance;
pub mod member;
pub mod members;
mod names;
pub mod operators;
pub mod orders;
pub mod overview;
pub mod payments;
pub mod points;
pub mod posts;
pub mod redeem;
pub mod reports;
pub mod sales;
pub mod sections;
pub mod shops;
pub mod sinks;
pub mod tags;
pub mod tiers;
pub mod words;

/// What every page is written with.
mod kit {
    pub use jishi_kernel::{Error, Permission, Result};
    pub use serde_json::{Value, json};

    pub use super::names::Names;
    pub use crate::ROOT;
    pub use crate::form::*;
    pub use crate::language::{label, t, word};
    pub use crate::page::{Outcome, Page, done, made};
    pub use crate::visit::{Visit, id_from};
    pub use crate::widgets::*;
}
