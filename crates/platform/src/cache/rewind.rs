//! Notices that the database has gone back in time: a dump was loaded, or a replica that was behind took over.
//!
//! Versions then repeat, so no cached copy can be judged by its version. The instance that notices raises Redis's
//! generation and changes `LAST_REWIND`, at which every instance empties its own cache.

use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use jishi_kernel::Result;

use crate::Platform;
use crate::counters::{self, LAST_EVENT, LAST_REWIND};
use crate::db::{Database, Sql};
use crate::redis::witness;
use crate::tasks::PeriodicTask;

/// More than two accumulate only while the database does not answer.
const MAX_WITNESSES: usize = 16;
/// The catalogue's times are in seconds.
const CATALOGUE_READ_INTERVAL: Duration = Duration::from_secs(1);
/// How long a dump may spend on one table.
const MAX_TABLE_LOAD: Duration = Duration::from_secs(6 * 3600);

pub(super) struct RewindDetector {
    platform: Platform,
    /// These two only rise, unless the database goes back.
    last_event: i64,
    last_rewind: i64,
    /// Outbox rows that are known to have been committed. They show the loss of writes that had no number yet.
    witnesses: Vec<i64>,
    must_announce: bool,
    dump: Option<DumpMonitor>,
}

impl RewindDetector {
    pub fn new(platform: &Platform) -> Self {
        Self {
            platform: platform.clone(),
            last_event: 0,
            last_rewind: 0,
            witnesses: Vec::new(),
            must_announce: false,
            dump: None,
        }
    }

    async fn has_gone_back(&mut self) -> Result<bool> {
        // First, so that a write after an outage does not displace the last witness from before it.
        let latest = self.latest_witnesses().await;
        for row_id in &latest {
            if !self.witnesses.contains(row_id) && self.witnesses.len() < MAX_WITNESSES {
                self.witnesses.push(*row_id);
            }
        }
        let db = &self.platform.db;
        let is_write_lost = witness::is_any_lost(db, &self.witnesses, self.platform.clock.now()).await?;
        let [last_event, last_rewind] = counters::read_together(db, [LAST_EVENT, LAST_REWIND]).await?;
        let last_event = last_event.ok_or_else(|| LAST_EVENT.missing())?;
        let last_rewind = last_rewind.unwrap_or(0);
        let has_gone_back = is_write_lost || last_event < self.last_event || last_rewind < self.last_rewind;

        self.last_event = last_event;
        self.last_rewind = last_rewind;
        if has_gone_back {
            self.witnesses.clear();
        } else if !latest.is_empty() {
            self.witnesses = latest;
        }
        Ok(has_gone_back)
    }

    /// This instance's last write, if there was one since the last check, and the last write that Redis knows of.
    async fn latest_witnesses(&self) -> Vec<i64> {
        let redis = &self.platform.redis;
        let own = Some(self.platform.caches.last_write.swap(0, Ordering::AcqRel)).filter(|id| *id != 0);
        let shared = match redis.link() {
            Some(link) => redis.read_witness(&link, redis.generation()).await.unwrap_or(None),
            None => None,
        };
        own.into_iter().chain(shared).collect()
    }

    async fn announce(&self) -> Result<()> {
        let platform = &self.platform;
        let now = platform.clock.now();
        platform.db.insert_if_absent(LAST_REWIND.insert(0, now)).await?;
        let mut transaction = platform.db.begin().await?;
        let generation = platform.redis.raise_generation(&mut transaction, now).await?;
        transaction.execute(LAST_REWIND.set(generation, now)).await?;
        transaction.commit().await
    }
}

impl PeriodicTask for RewindDetector {
    const NAME: &'static str = "checking that the database has not gone back in time";
    const PAUSE: Duration = Duration::from_millis(200);

    async fn step(&mut self) -> Result<()> {
        if self.has_gone_back().await? {
            tracing::error!("the database has gone back in time, so nothing that was cached is believed");
            // Here at once, since a database that is read-only cannot take the announcement.
            self.platform.redis.link().inspect(|link| link.end());
            self.platform.caches.clear();
            self.must_announce = true;
            self.dump = (!self.platform.db.is_embedded()).then(DumpMonitor::new);
        }
        self.dump.take_if(|dump| dump.changed_at.elapsed() > MAX_TABLE_LOAD);
        if let Some(dump) = &mut self.dump {
            self.must_announce |= dump.may_have_replaced_a_table(&self.platform.db).await?;
        }
        if self.must_announce {
            self.announce().await?;
            self.must_announce = false;
        }
        Ok(())
    }
}

/// A dump replaces one table after another. What is cached from a table that it has not reached is outdated again.
struct DumpMonitor {
    /// How many tables there are, and when the newest was made.
    catalogue: Option<(i64, String)>,
    read_at: Option<Instant>,
    changed_at: Instant,
    has_just_changed: bool,
}

impl DumpMonitor {
    fn new() -> Self {
        Self { catalogue: None, read_at: None, changed_at: Instant::now(), has_just_changed: false }
    }

    /// Also once more after each change: a second table may have been made in the same second, or filled since.
    async fn may_have_replaced_a_table(&mut self, db: &Database) -> Result<bool> {
        if self.read_at.is_some_and(|at| at.elapsed() < CATALOGUE_READ_INTERVAL) {
            return Ok(false);
        }
        let select = Sql::new(
            "SELECT COUNT(*), COALESCE(CAST(MAX(create_time) AS CHAR), '') FROM information_schema.tables \
             WHERE table_schema = DATABASE()",
        );
        let catalogue = db.one(select).await?;
        self.read_at = Some(Instant::now());
        let has_changed = catalogue != self.catalogue;
        if has_changed {
            self.catalogue = catalogue;
            self.changed_at = Instant::now();
        }
        let had_just_changed = std::mem::replace(&mut self.has_just_changed, has_changed);
        Ok(has_changed || had_just_changed)
    }
}
