//! One operator's patch for many members.

mod job;
mod manage;
mod model;
mod request;
pub(crate) mod store;

pub use self::model::{BulkEdit, BulkOutcome, BulkResult, BulkStatus};
pub use self::request::{BulkResultQuery, NewBulkEdit};

pub(crate) const JOB: &str = "profiles.bulk_edit";
