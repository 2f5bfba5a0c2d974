//! Lets an administrator list the jobs, and run one now.

use jishi_kernel::{Actor, Caller, Permission, Result, Timestamp, boxed};
use serde::Serialize;

use super::store::{JobRow, make_due};
use crate::audit::Audit;
use crate::db::{Table, retrying};
use crate::{Platform, errors};

#[derive(Serialize)]
pub struct JobState {
    pub name: String,
    pub is_running: bool,
    pub due_at: Timestamp,
    pub finished_at: Option<Timestamp>,
    pub last_error: Option<String>,
}

impl From<JobRow> for JobState {
    fn from(JobRow { name, lease_owner, due_at, finished_at, last_error, .. }: JobRow) -> Self {
        Self { name, is_running: lease_owner.is_some(), due_at, finished_at, last_error }
    }
}

#[boxed]
pub async fn list(platform: &Platform, caller: &Caller) -> Result<Vec<JobState>> {
    caller.require(Permission::ManageSystem)?;
    let rows: Vec<JobRow> = platform.db.all(JobRow::select().push(" ORDER BY name LIMIT 1000")).await?;
    Ok(rows.into_iter().map(JobState::from).collect())
}

/// The job starts within a second, on any instance. A job that is already running is left alone.
#[boxed]
pub async fn run_now(platform: &Platform, actor: &Actor, name: &str) -> Result<()> {
    if !list(platform, &actor.caller).await?.iter().any(|job| job.name == name) {
        return Err(errors::no_job());
    }
    retrying(|| async {
        let mut write = platform.write().await?;
        make_due(&mut write, name, platform.clock.now()).await?;
        write.audit(Audit::new(actor, "job.hastened", format!("jobs/{name}")));
        write.commit().await
    })
    .await
}
