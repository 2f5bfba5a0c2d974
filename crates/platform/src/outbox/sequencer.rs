//! Numbers events after they have committed. A number taken at the insert would let a reader's cursor
//! pass a transaction that commits late.

use std::time::Duration;

use jishi_kernel::Result;

use super::lag::Lag;
use crate::Platform;
use crate::counters::LAST_EVENT;
use crate::db::{Sql, retrying};
use crate::tasks::Chore;

const EVENTS_PER_ROUND: usize = 2048;
/// A `CASE` is searched linearly, so short ones are cheaper.
const EVENTS_PER_UPDATE: usize = 128;

/// Numbers the oldest committed events that have no number, and returns whether more may be waiting.
pub async fn number_committed(platform: &Platform) -> Result<bool> {
    // The events that have a number can still be read.
    if platform.db.is_read_only() || platform.db.one::<i64>(unnumbered(1)).await?.is_none() {
        return Ok(false);
    }
    retrying(|| number_round(platform)).await
}

async fn number_round(platform: &Platform) -> Result<bool> {
    let mut transaction = platform.db.begin().await?;
    let mut last = LAST_EVENT.lock(&mut transaction).await?;
    let ids: Vec<i64> = transaction.all(unnumbered(EVENTS_PER_ROUND)).await?;
    for chunk in ids.chunks(EVENTS_PER_UPDATE) {
        let mut sql = Sql::new("UPDATE platform_event SET sequence_number = ? + CASE id").bind(last);
        // Padded like the list; a repeated id never reaches its later branches.
        for (offset, id) in (1..).zip(chunk.iter().cycle().take(chunk.len().next_power_of_two())) {
            sql = sql.push(" WHEN ? THEN ?").bind(*id).bind(offset as i64);
        }
        transaction.execute(sql.push(" END WHERE id IN").push_list(chunk.iter().copied())).await?;
        last += chunk.len() as i64;
    }
    transaction.execute(LAST_EVENT.set(last, platform.clock.now())).await?;
    transaction.commit().await?;
    Ok(ids.len() == EVENTS_PER_ROUND)
}

fn unnumbered(limit: usize) -> Sql {
    // With `sequence_number` in the ORDER BY, MySQL would sort the whole backlog.
    Sql::new("SELECT id FROM platform_event WHERE sequence_number IS NULL ORDER BY created_at, id LIMIT ?")
        .bind(limit as i64)
}

pub(crate) fn keep_numbering(platform: &Platform) {
    Lag::watch(platform, None);
    platform.tasks.repeat(Sequencer(platform.clone()));
}

struct Sequencer(Platform);

impl Chore for Sequencer {
    const NAME: &'static str = "numbering events";
    const PAUSE: Duration = Duration::from_millis(200);

    async fn step(&mut self) -> Result<()> {
        while number_committed(&self.0).await? {}
        Ok(())
    }
}
