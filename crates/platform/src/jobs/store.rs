//! The row of a job.

use std::time::Duration;

use jishi_kernel::{Result, Timestamp};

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
    pub finished_at: Option<Timestamp>,
    pub last_error: Option<String>,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

/// Makes a job that is not running due now, for the work that `transaction` gives it.
pub async fn make_due(transaction: &mut Transaction, name: &str, now: Timestamp) -> Result<()> {
    let update = JobRow::update()
        .set(JobRow::DUE_AT, now)
        .set(JobRow::UPDATED_AT, now)
        .and_eq(JobRow::NAME, name)
        .and("lease_owner IS NULL");
    transaction.execute(update).await.map(drop)
}
