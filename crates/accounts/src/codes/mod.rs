//! One-time codes that prove who holds a phone. The team's gateway turns each into an SMS.

mod model;
mod service;
pub(crate) mod store;

pub use self::model::{CodeAttempt, CodeRequest, CodeSent, PhoneProof};
pub use self::service::{Codes, Gateway, Settings};
