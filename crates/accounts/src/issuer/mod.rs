//! Tokens of the team's own account system, checked against the keys that it publishes.

mod key_set;
mod verify;

// SHIM: use VerifiedToken
pub use self::verify::Bearer;
pub use self::verify::{Issuer, Settings, VerifiedToken};
