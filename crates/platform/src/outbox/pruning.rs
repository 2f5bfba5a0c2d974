//! Deletes the events that are a week old, and that every sink and subscriber has read.

use std::time::Duration;

use jishi_kernel::{Result, Timestamp};

use super::position;
use crate::Platform;
use crate::counters::LAST_PRUNED_EVENT;
use crate::db::Sql;
use crate::jobs::Job;

const RETENTION: Duration = Duration::from_secs(7 * 24 * 3600);
/// Keeps one transaction short, however many events its rows hold.
const EVENTS_PER_DELETE: i64 = 16_384;

pub(crate) fn pruning() -> Job {
    Job::new("platform.prune_events", Duration::from_secs(600), |platform| async move {
        while let Some(last) = last_of_next_batch(&platform).await? {
            let mut transaction = platform.db.begin().await?;
            transaction.execute(LAST_PRUNED_EVENT.set(last, platform.clock.now())).await?;
            transaction
                .execute(Sql::new("DELETE FROM platform_outbox WHERE last_number <= ?").bind(last))
                .await?;
            transaction.commit().await?;
        }
        Ok(())
    })
}

/// The number of the last event to delete next, which is always the last of its row.
///
/// A row that is dated in the future counts as being as old as the next one that is not, and is deleted with it.
async fn last_of_next_batch(platform: &Platform) -> Result<Option<i64>> {
    let select = Sql::new(
        "SELECT last_number, created_at FROM platform_outbox WHERE last_number > 0 \
         AND last_number <= ? AND created_at <= ? ORDER BY last_number LIMIT 1000",
    );
    let select = select.bind(position::slowest(platform).await?).bind(platform.clock.horizon());
    let oldest: Vec<(i64, Timestamp)> = platform.db.all(select).await?;
    let Some((first_number, _)) = oldest.first() else { return Ok(None) };
    let now = platform.clock.steady_now();
    let expired = oldest.iter().take_while(|(number, created_at)| {
        *created_at + RETENTION < now && number - first_number < EVENTS_PER_DELETE
    });
    Ok(expired.last().map(|(number, _)| *number))
}
