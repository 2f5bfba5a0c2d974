//! Who changed what, and why. A record is written in the transaction of its change.

mod model;
mod query;
mod rollback;
mod store;

pub use self::model::{Audit, AuditRecord, difference};
pub use self::query::{AuditQuery, list};
pub use self::rollback::{Rollback, replaced_since};
pub use self::store::{find, scrub};
pub(crate) use self::store::{insert, pruning};
