//! What a database error means for the work that met it.

use std::time::Duration;

use jishi_kernel::{Error, Result};
use sqlx::mysql::MySqlDatabaseError;
use sqlx::sqlite::SqliteError;

const RETRIES: u32 = 3;

/// Runs `work` again, up to three times, while it fails in a way that changed nothing.
pub async fn retrying<T, F: Future<Output = Result<T>>>(mut work: impl FnMut() -> F) -> Result<T> {
    let mut attempt = 0;
    loop {
        match work().await {
            Err(Error::Contended(_) | Error::Interrupted(_)) if attempt < RETRIES => {}
            outcome => return outcome,
        }
        // Random, so that two losers of a deadlock do not meet again.
        tokio::time::sleep(Duration::from_millis(rand::random_range(5..=20) << attempt)).await;
        attempt += 1;
    }
}

pub(super) fn classify(error: sqlx::Error) -> Error {
    let cause = error.to_string();
    let unavailable = || Error::Unavailable(format!("the database is unavailable: {cause}"));
    match &error {
        sqlx::Error::Io(_) | sqlx::Error::Tls(_) | sqlx::Error::WorkerCrashed => Error::Interrupted(cause),
        sqlx::Error::PoolTimedOut | sqlx::Error::PoolClosed => unavailable(),
        sqlx::Error::Database(refusal) if refusal.is_unique_violation() => Error::Duplicate,
        _ if is_read_only(&error) => unavailable(),
        _ => match (mysql_number(&error), sqlite_code(&error)) {
            // Lock wait timeout, deadlock; busy, locked.
            (Some(1205 | 1213), _) | (_, Some(5 | 6)) => Error::Contended(cause),
            // Shutting down, query or connection killed, idle connection dropped.
            (Some(1053 | 1317 | 1927 | 4031), _) => Error::Interrupted(cause),
            // Disk full, too many connections, the server's time limit; I/O error, full.
            (Some(1021 | 1040 | 1114 | 1203 | 1969 | 3024), _) | (_, Some(10 | 13)) => unavailable(),
            _ => Error::Internal(cause),
        },
    }
}

/// The server, its engine, the session or the schema takes no writes.
pub(super) fn is_read_only(error: &sqlx::Error) -> bool {
    matches!(mysql_number(error), Some(1290 | 1836 | 1792 | 3989))
}

pub(super) fn mysql_number(error: &sqlx::Error) -> Option<u16> {
    Some(error.as_database_error()?.try_downcast_ref::<MySqlDatabaseError>()?.number())
}

/// The primary result code: the low byte of the extended one.
fn sqlite_code(error: &sqlx::Error) -> Option<i32> {
    let refusal =
        error.as_database_error().filter(|error| error.try_downcast_ref::<SqliteError>().is_some())?;
    Some(refusal.code()?.parse::<i32>().ok()? & 0xff)
}
