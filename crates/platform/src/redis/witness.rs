//! The witness: the id of the outbox row that was committed last, kept in Redis. A database that lacks this row has
//! gone back in time, and Redis holds copies of what it has lost.

use std::time::Duration;

use jishi_kernel::{Result, Timestamp, snowflake};

use super::{Link, Redis};
use crate::db::{Database, Sql};

/// Longer than any copy lives, and far shorter than events are kept.
const WITNESS_TTL: Duration = Duration::from_secs(3600);

impl Redis {
    pub(crate) async fn store_witness(&self, row_id: i64) {
        let Some(link) = self.link() else { return };
        let mut set = redis::cmd("SET");
        set.arg(self.witness_key()).arg(format!("{} {row_id}", self.generation()));
        // After a failure, the previous witness is still there.
        let _ = link.query::<()>(set.arg("EX").arg(WITNESS_TTL.as_secs())).await;
    }

    /// `None` also for a witness from before `generation`, since no copy of that time is believed.
    pub(crate) async fn read_witness(&self, link: &Link, generation: i64) -> Result<Option<i64>> {
        let text: Option<String> = link.query(redis::cmd("GET").arg(self.witness_key())).await?;
        Ok(text.and_then(|text| {
            let (stored_under, row_id) = text.split_once(' ')?;
            let is_current = stored_under.parse::<i64>().ok()? >= generation;
            row_id.parse().ok().filter(|_| is_current)
        }))
    }

    fn witness_key(&self) -> String {
        self.key("platform:last_write", 0)
    }
}

/// Whether the database lacks one of these outbox rows, which were all committed. Old ones are left out, because
/// they may have been pruned.
pub(crate) async fn is_any_lost(db: &Database, row_ids: &[i64], now: Timestamp) -> Result<bool> {
    let recent: Vec<i64> =
        row_ids.iter().copied().filter(|id| snowflake::made_at(*id) + WITNESS_TTL > now).collect();
    if recent.is_empty() {
        return Ok(false);
    }
    let select = Sql::new("SELECT id FROM platform_outbox WHERE id IN").push_list(recent.iter().copied());
    let found: Vec<i64> = db.all(select).await?;
    Ok(recent.iter().any(|id| !found.contains(id)))
}
