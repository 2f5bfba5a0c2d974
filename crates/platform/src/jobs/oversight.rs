//! What an administrator sees of the jobs, and may ask of them.

use jishi_kernel::{Actor, Caller, Permission, Result, Timestamp};
use serde::Serialize;

use crate::audit::Audit;
use crate::db::{FromRow, Row, Sql, retrying};
use crate::{Platform, errors};

#[derive(Serialize)]
pub struct JobState {
    pub name: String,
    pub is_running: bool,
    pub due_at: Timestamp,
    pub finished_at: Option<Timestamp>,
    pub last_error: Option<String>,
}

impl FromRow for JobState {
    fn from_row(row: &Row) -> Result<Self> {
        Ok(Self {
            name: row.get("name")?,
            is_running: row.optional::<i64>("lease_owner")?.is_some(),
            due_at: row.get("due_at")?,
            finished_at: row.optional("finished_at")?,
            last_error: row.optional("last_error")?,
        })
    }
}

pub async fn list(platform: &Platform, caller: &Caller) -> Result<Vec<JobState>> {
    caller.require(Permission::ManageSystem)?;
    let sql = "SELECT name, lease_owner, due_at, finished_at, last_error FROM platform_job ORDER BY name LIMIT 1000";
    platform.db.all(Sql::new(sql)).await
}

/// Within a second, on whichever instance gets to it. One that is running is left to run.
pub async fn run_now(platform: &Platform, actor: &Actor, name: &str) -> Result<()> {
    if !list(platform, &actor.caller).await?.iter().any(|job| job.name == name) {
        return Err(errors::no_job());
    }
    retrying(|| async {
        let mut write = platform.write().await?;
        super::make_due(&mut write, name, platform.clock.now()).await?;
        write.audit(Audit::new(actor, "job.hastened", format!("jobs/{name}")));
        write.commit().await
    })
    .await
}
