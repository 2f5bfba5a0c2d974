//! How far a long command has come, so that it can go on after a stop.

use jishi_kernel::{Error, Result, Timestamp};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Platform;
use crate::db::{Table, retrying};

#[derive(Table)]
#[table("platform_checkpoint")]
struct CheckpointRow {
    #[column(key)]
    name: String,
    content_json: String,
    created_at: Timestamp,
    updated_at: Timestamp,
}

pub async fn load<T: DeserializeOwned>(platform: &Platform, name: &str) -> Result<Option<T>> {
    let select = CheckpointRow::select().and_eq(CheckpointRow::NAME, name);
    let row: Option<CheckpointRow> = platform.db.one(select).await?;
    row.map(|row| serde_json::from_str(&row.content_json).map_err(Error::internal)).transpose()
}

pub async fn save(platform: &Platform, name: &str, content: &impl Serialize) -> Result<()> {
    let content_json = serde_json::to_string(content).map_err(Error::internal)?;
    let now = platform.clock.now();
    let row = CheckpointRow { name: name.to_owned(), content_json, created_at: now, updated_at: now };
    retrying(|| platform.db.execute(row.replace_sql())).await.map(drop)
}
