//! Migrating from a MySQL table that is still in use: copy it, follow its changes, and verify the result.

mod copy;
mod source;
mod table_import;
mod verify;

pub use self::copy::{Following, Plan, copy};
pub use self::source::Source;
pub use self::verify::{Verification, verify};
