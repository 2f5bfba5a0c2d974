//! The row of a job.

use std::time::Duration;

use jishi_kernel::{Result, Timestamp, boxed};

use crate::db::{Table, Transaction};

pub(super) const LEASE_DURATION: Duration = Duration::from_secs(30);

#[derive(Table)]
#[table("platform_job")]
pub(super) struct JobRow {
    #[column(key)]
    pub name: String,
    /// While the job runs, this is the end of its lease.
    pub due_at: Timestamp,
    pub lease_owner: Option<i64>,
    /// The job got work after this run began.
    pub is_due_again: bool,
    pub finished_at: Option<Timestamp>,
    pub last_error: Option<String>,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

/// Makes a job due for the work that `transaction` gives it: now, or when its present run ends.
#[boxed]
pub async fn make_due(transaction: &mut Transaction, name: &str, now: Timestamp) -> Result<()> {
    let update = JobRow::update()
        .set(JobRow::IS_DUE_AGAIN, true)
        .set(JobRow::UPDATED_AT, now)
        .push(", due_at = CASE WHEN lease_owner IS NULL THEN ? ELSE due_at END")
        .bind(now)
        .and_eq(JobRow::NAME, name);
    transaction.execute(update).await.map(drop)
}
