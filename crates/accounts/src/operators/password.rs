//! Argon2id with the library's defaults, off the threads that serve requests.

use std::time::Duration;

use argon2::Argon2;
use argon2::password_hash::{PasswordHasher, PasswordVerifier};
use jishi_kernel::input::Invalid;
use jishi_kernel::{Error, Result, text};
use jishi_platform::workers::Workers;

const MIN_CHARS: usize = 12;
const MAX_CHARS: usize = 128;
/// A hash takes 19 MB and a whole core, so a flood of sign-ins gets one of each.
static HASHING: Workers = Workers::new("passwords", 1, Duration::from_secs(5));

pub fn rule(password: String) -> Result<String, Invalid> {
    if password.chars().count() < MIN_CHARS {
        return Err(Invalid::new("too_short", format!("must be at least {MIN_CHARS} characters")));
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
