//! Numbers events after they have committed. A number taken at the insert would let a reader's cursor
//! pass a transaction that commits late.

use std::time::Duration;

use jishi_kernel::{Result, boxed};

use super::lag::LagMonitor;
use crate::Platform;
use crate::counters::LAST_EVENT;
use crate::db::{Columns, Sql, retrying};
use crate::tasks::PeriodicTask;

const ROWS_PER_ROUND: usize = 2048;
/// A `CASE` is searched linearly, so short ones are cheaper.
const ROWS_PER_UPDATE: usize = 128;

#[derive(Columns)]
struct UnnumberedRow {
    commit_order: i64,
    event_count: i64,
}

/// Numbers the oldest committed events that have no number, and returns whether more may be waiting.
#[boxed]
pub async fn number_committed(platform: &Platform) -> Result<bool> {
    // On a read-only database, the events that have a number can still be read.
    if platform.db.is_read_only() || platform.db.one::<UnnumberedRow>(select_unnumbered(1)).await?.is_none() {
        return Ok(false);
    }
    retrying(|| number_round(platform)).await
}

async fn number_round(platform: &Platform) -> Result<bool> {
    let mut transaction = platform.db.begin().await?;
    let mut last_number = LAST_EVENT.lock(&mut transaction).await?;
    let rows: Vec<UnnumberedRow> = transaction.all(select_unnumbered(ROWS_PER_ROUND)).await?;
    for chunk in rows.chunks(ROWS_PER_UPDATE) {
        let mut cases = Vec::with_capacity(chunk.len());
        for row in chunk {
            last_number += row.event_count;
            cases.push([row.commit_order.into(), last_number.into()]);
        }
        let update = Sql::new("UPDATE platform_outbox SET last_number = CASE commit_order")
            .push_each(" WHEN ? THEN ?", "", cases)
            .push(" END WHERE commit_order IN")
            .push_list(chunk.iter().map(|row| row.commit_order));
        transaction.execute(update).await?;
    }
    transaction.execute(LAST_EVENT.set(last_number, platform.clock.now())).await?;
    transaction.commit().await?;
    Ok(rows.len() == ROWS_PER_ROUND)
}

fn select_unnumbered(limit: usize) -> Sql {
    // With `last_number` in the ORDER BY, MySQL would sort the whole backlog.
    UnnumberedRow::select_from("platform_outbox")
        .push(" WHERE last_number IS NULL ORDER BY commit_order LIMIT ?")
        .bind(limit as i64)
}

pub(crate) fn keep_numbering(platform: &Platform) {
    LagMonitor::start(platform, None);
    platform.tasks.spawn_periodic(Sequencer(platform.clone()));
}

struct Sequencer(Platform);

impl PeriodicTask for Sequencer {
    const NAME: &'static str = "numbering events";
    const PAUSE: Duration = Duration::from_millis(200);

    async fn step(&mut self) -> Result<()> {
        while number_committed(&self.0).await? {}
        Ok(())
    }
}
