//! Argon2id with the library's defaults, off the threads that serve requests.

use std::time::Duration;

use argon2::Argon2;
use argon2::password_hash::{PasswordHasher, PasswordVerifier};
use jishi_kernel::input::Invalid;
use jishi_kernel::{Error, Result, text};
use tokio::sync::Semaphore;

const MIN_CHARS: usize = 12;
const MAX_CHARS: usize = 128;
const MAX_WAIT: Duration = Duration::from_secs(5);
/// A hash takes 19 MB and a whole core, so a flood of sign-ins gets one of each.
static TURN: Semaphore = Semaphore::const_new(1);

pub fn rule(password: String) -> Result<String, Invalid> {
    if password.chars().count() < MIN_CHARS {
        return Err(Invalid::new("too_short", format!("must be at least {MIN_CHARS} characters")));
    }
    text::line(MAX_CHARS)(password)
}

pub async fn hash(password: String) -> Result<String> {
    let hashing = move || Argon2::default().hash_password(password.as_bytes()).map(|hash| hash.to_string());
    in_turn(hashing).await?.map_err(Error::internal)
}

/// Without a hash it takes as long, so that the time does not tell which usernames exist.
pub async fn matches(password: String, stored_hash: Option<String>) -> Result<bool> {
    match stored_hash {
        Some(stored) => {
            in_turn(move || Argon2::default().verify_password(password.as_bytes(), &*stored).is_ok()).await
        }
        None => hash(password).await.map(|_| false),
    }
}

async fn in_turn<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    let busy = |_| Error::Unavailable("too many passwords are waiting to be checked".into());
    let turn = tokio::time::timeout(MAX_WAIT, TURN.acquire()).await.map_err(busy)?;
    tokio::task::spawn_blocking(move || (work(), turn).0).await.map_err(Error::internal)
}
