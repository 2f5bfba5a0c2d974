//! The OpenAPI document, which is generated from the routes.

mod document;
mod refusals;
mod schemas;

pub use self::document::{build, pages};
pub use self::schemas::Schemas;
