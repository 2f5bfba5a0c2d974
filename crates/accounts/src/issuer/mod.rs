//! Tokens of the team's own account system, checked against the keys that it publishes.

mod key_set;
mod verify;

pub use self::verify::{Issuer, Settings, VerifiedToken};
