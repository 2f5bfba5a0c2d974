//! Secrets that were not configured: made at the first start and kept, so that all instances agree.

use jishi_kernel::{Error, Result, Timestamp};

use crate::Platform;
use crate::db::{Sql, Transaction};

/// Stores `candidate` under `name` unless something is there already, and returns what is there.
pub async fn insert_or_get(platform: &Platform, name: &str, candidate: &str) -> Result<String> {
    let insert = Sql::new("INSERT INTO platform_secret (name, content, created_at) VALUES (?, ?, ?)");
    match platform.db.execute(insert.bind(name).bind(candidate).bind(platform.clock.now())).await {
        Ok(_) => Ok(candidate.to_owned()),
        Err(Error::Duplicate) => {
            let find = Sql::new("SELECT content FROM platform_secret WHERE name = ?").bind(name);
            platform.db.one(find).await?.ok_or_else(|| Error::internal("a secret vanished while it was read"))
        }
        Err(error) => Err(error),
    }
}

/// For a secret that is first needed inside a transaction, which must be retried if another makes it first.
pub async fn read_or_create(
    transaction: &mut Transaction,
    name: &str,
    generate: fn() -> String,
    now: Timestamp,
) -> Result<String> {
    let find = Sql::new("SELECT content FROM platform_secret WHERE name = ?").bind(name);
    if let Some(secret) = transaction.one(find).await? {
        return Ok(secret);
    }
    let secret = generate();
    let row = [name.into(), secret.as_str().into(), now.into()];
    let inserted = transaction.insert("platform_secret (name, content, created_at)", vec![row]).await;
    inserted.map(|()| secret).map_err(Error::retry_if_duplicate)
}

pub async fn delete_unless_equal(platform: &Platform, name: &str, content: &str) -> Result<()> {
    let delete = Sql::new("DELETE FROM platform_secret WHERE name = ? AND content <> ?");
    platform.db.execute(delete.bind(name).bind(content)).await.map(drop)
}

// SHIM: use insert_or_get
pub use self::insert_or_get as keep_first;
// SHIM: use delete_unless_equal
pub use self::delete_unless_equal as forget_unless;
