//! A member's account: contact details and legal identity. It is never cached.

mod changes;
mod details;
pub mod handle_hash;
mod model;
pub(crate) mod rules;
mod service;
mod store;

pub use self::changes::AccountChanges;
pub use self::details::{Details, DetailsPatch, Handle, Verification};
pub use self::model::{Account, AccountLookup, AccountPatch};
pub use self::service::{erase, export, look_up, read, read_by};
