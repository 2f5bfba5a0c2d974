//! Secrets that were not configured: made at the first start and kept, so that all instances agree.

use jishi_kernel::{Error, Result, Timestamp, boxed};

use crate::Platform;
use crate::db::{Sql, Table, Transaction};

#[derive(Table)]
#[table("platform_secret")]
struct SecretRow {
    #[column(key)]
    name: String,
    content: String,
    created_at: Timestamp,
}

fn select_content(name: &str) -> Sql {
    Sql::new("SELECT content FROM platform_secret").and_eq(SecretRow::NAME, name)
}

/// Stores `candidate` under `name` unless a secret is stored already, and returns the stored secret.
#[boxed]
pub async fn insert_or_get(platform: &Platform, name: &str, candidate: &str) -> Result<String> {
    let row =
        SecretRow { name: name.to_owned(), content: candidate.to_owned(), created_at: platform.clock.now() };
    match platform.db.execute(row.insert_sql()).await {
        Ok(_) => Ok(row.content),
        Err(Error::Duplicate) => {
            let stored = platform.db.one(select_content(name)).await?;
            stored.ok_or_else(|| Error::internal("a secret vanished while it was read"))
        }
        Err(error) => Err(error),
    }
}

/// For a secret that is first needed inside a transaction. If another transaction creates it first, this one must be
/// retried.
#[boxed]
pub async fn read_or_create(
    transaction: &mut Transaction,
    name: &str,
    generate: fn() -> String,
    now: Timestamp,
) -> Result<String> {
    if let Some(secret) = transaction.one(select_content(name)).await? {
        return Ok(secret);
    }
    let row = SecretRow { name: name.to_owned(), content: generate(), created_at: now };
    transaction.insert_row(&row).await.map_err(Error::retry_if_duplicate)?;
    Ok(row.content)
}

#[boxed]
pub async fn delete_unless_equal(platform: &Platform, name: &str, content: &str) -> Result<()> {
    let delete =
        SecretRow::delete().and_eq(SecretRow::NAME, name).and_compare(SecretRow::CONTENT, "<>", content);
    platform.db.execute(delete).await.map(drop)
}
