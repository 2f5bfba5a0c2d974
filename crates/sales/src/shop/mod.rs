//! Shops. A new field goes into `model` and `patch`. The statements and the audit record follow from the model.

mod edit;
pub mod geo;
pub mod import;
pub mod model;
pub mod nearby;
pub mod patch;
pub mod query;
mod read;
pub mod search;
pub mod search_index;
pub mod store;
