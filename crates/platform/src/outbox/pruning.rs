//! Deletes the events that are a week old, and that every sink and subscriber has had.

use std::time::Duration;

use jishi_kernel::{Result, Timestamp};

use super::subscriber;
use crate::Platform;
use crate::counters::LAST_PRUNED_EVENT;
use crate::db::Sql;
use crate::jobs::Job;

const RETENTION: Duration = Duration::from_secs(7 * 24 * 3600);

pub(crate) fn pruning() -> Job {
    Job::new("platform.prune_events", Duration::from_secs(600), |platform| async move {
        while let Some(last) = last_of_next_batch(&platform).await? {
            let mut transaction = platform.db.begin().await?;
            transaction.execute(LAST_PRUNED_EVENT.set(last, platform.clock.now())).await?;
            transaction
                .execute(Sql::new("DELETE FROM platform_event WHERE sequence_number <= ?").bind(last))
                .await?;
            transaction.commit().await?;
        }
        Ok(())
    })
}

/// An event that is dated in the future is as old as the next one that is not, and is deleted with it.
async fn last_of_next_batch(platform: &Platform) -> Result<Option<i64>> {
    let oldest = Sql::new(
        "SELECT sequence_number, created_at FROM platform_event WHERE sequence_number > 0 \
         AND sequence_number <= ? AND created_at <= ? ORDER BY sequence_number LIMIT 1000",
    );
    let oldest = oldest.bind(subscriber::slowest(platform).await?).bind(platform.clock.horizon());
    let oldest: Vec<(i64, Timestamp)> = platform.db.all(oldest).await?;
    let now = platform.clock.steady_now();
    let expired = oldest.iter().take_while(|(_, created_at)| *created_at + RETENTION < now);
    Ok(expired.last().map(|(number, _)| *number))
}
