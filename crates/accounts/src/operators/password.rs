//! Operators' passwords: their rule, the limits on guesses, and Argon2id, which runs off the threads that serve requests.

use std::time::Duration;

use argon2::Argon2;
use argon2::password_hash::{PasswordHasher, PasswordVerifier};
use jishi_kernel::input::Invalid;
use jishi_kernel::{Error, Result, field_type, text};
use jishi_platform::limits::RateLimit;
use jishi_platform::workers::WorkerPool;
use serde_json::json;

use crate::errors;

const MIN_CHARS: usize = 12;
const MAX_CHARS: usize = 128;
/// A hash takes 19 MB and a whole core, so only one runs at a time.
static HASHING: WorkerPool = WorkerPool::new("passwords", 1, Duration::from_secs(5));

const LIMIT_WINDOW: Duration = Duration::from_secs(15 * 60);
/// The tight limit is on the pair, so that someone at one address cannot lock an operator out.
pub const NAME_AND_ADDRESS_LIMIT: RateLimit =
    RateLimit { name: "password_pair", what: "wrong passwords", max_uses: 5, window: LIMIT_WINDOW };
pub const NAME_LIMIT: RateLimit = RateLimit {
    name: "password_name",
    what: "wrong passwords for this name",
    max_uses: 50,
    window: LIMIT_WINDOW,
};
pub const ADDRESS_LIMIT: RateLimit = RateLimit {
    name: "password_address",
    what: "wrong passwords from this address",
    max_uses: 50,
    window: LIMIT_WINDOW,
};

field_type! {
    /// A password to compare with the stored one.
    pub struct Password: String,
    check = Ok,
    schema = json!({"type": "string", "format": "password"}),
}

field_type! {
    /// A password to store.
    pub struct NewPassword: String,
    check = check_new_password,
    schema = json!({"type": "string", "format": "password", "minLength": MIN_CHARS, "maxLength": MAX_CHARS}),
}

fn check_new_password(password: String) -> Result<String, Invalid> {
    if password.chars().count() < MIN_CHARS {
        return Err(errors::password_too_short(MIN_CHARS));
    }
    text::exact_line(MAX_CHARS)(password)
}

pub async fn hash(password: String) -> Result<String> {
    let hashing = move || Argon2::default().hash_password(password.as_bytes()).map(|hash| hash.to_string());
    HASHING.run(hashing).await?.map_err(Error::internal)
}

/// Without a hash it takes as long, so that the time does not tell which usernames exist.
pub async fn matches(password: String, stored_hash: Option<String>) -> Result<bool> {
    match stored_hash {
        Some(stored) => {
            HASHING
                .run(move || Argon2::default().verify_password(password.as_bytes(), &*stored).is_ok())
                .await
        }
        None => hash(password).await.map(|_| false),
    }
}
