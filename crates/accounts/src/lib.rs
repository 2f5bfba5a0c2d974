//! What is secret: credentials, and who a token stands for.

mod secret;
mod tokens;

pub use crate::tokens::{AccessToken, Secrets, Tokens};
