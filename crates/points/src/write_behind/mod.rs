//! Write-behind: a posting is answered 202 once Redis has it, and settled from a stream.
//!
//! The mode is a row that every instance follows, so that they agree. The instance that started last has set it.

mod admission;
mod check;
mod gate;

use std::sync::Arc;
use std::time::{Duration, Instant};

use jishi_kernel::{EntryId, Error, Id, MemberId, Result, Timestamp};
use jishi_platform::Platform;
use jishi_platform::batcher::{Batcher, Settle};
use jishi_platform::db::retrying;
use jishi_platform::documents::{Document, Live};
use jishi_platform::redis::Link;
use jishi_platform::stream::{Consumer, Streamed};
use serde::{Deserialize, Serialize};
use tokio::sync::OnceCell;

use self::admission::{Admission, queued_entry};
pub use self::gate::Gate;
use self::gate::SHARDS;
use crate::{Entry, Ledger, Posting, store};

/// By then every instance has heard of a new mode.
const AGREED_AFTER: Duration = Duration::from_secs(1);
const WAIT_FOR_DRAINING: Duration = Duration::from_secs(4);

#[derive(Default, Serialize, Deserialize)]
struct Mode {
    is_write_behind: bool,
    /// `None` if it has never been on.
    changed_at: Option<Timestamp>,
    /// Set once this instance has seen the streams empty in this mode.
    #[serde(skip)]
    drained: OnceCell<()>,
}

impl Document for Mode {
    const NAME: &'static str = "points.mode";
}

pub struct WriteBehind {
    gate: Gate,
    mode: Arc<Live<Mode>>,
    admissions: Batcher<Admission>,
    consumer: Consumer,
}

impl WriteBehind {
    pub async fn start(platform: &Platform, ledger: Arc<Ledger>, is_write_behind: bool) -> Result<Self> {
        let (gate, mode) = (Gate { platform: platform.clone() }, Live::<Mode>::open(platform).await?);
        if mode.get().is_write_behind != is_write_behind {
            retrying(|| switch(platform, &mode, is_write_behind)).await?;
        }
        if is_write_behind && platform.redis.servers().is_none() {
            tracing::warn!(
                "points_write_behind needs Redis, and writes of points answer 503 until --redis-url is set"
            );
        }
        Ok(Self {
            admissions: Batcher::start(platform, Arc::new(Admission::new(gate.clone()))),
            consumer: Consumer::start(
                platform,
                Arc::new(Queued { ledger, gate: gate.clone(), mode: mode.clone() }),
            ),
            gate,
            mode,
        })
    }

    /// After a change to the direct way it waits for what was queued, which a new write must not overtake.
    pub async fn is_on(&self) -> Result<bool> {
        let mode = self.mode.get();
        if let (false, Some(changed_at)) = (mode.is_write_behind, mode.changed_at) {
            let deadline = Instant::now() + WAIT_FOR_DRAINING;
            mode.drained.get_or_try_init(|| self.drain(changed_at + AGREED_AFTER, deadline)).await?;
        }
        Ok(mode.is_write_behind)
    }

    /// A Redis that is down is not waited for: that may be why the mode was changed.
    async fn drain(&self, agreed_at: Timestamp, deadline: Instant) -> Result<()> {
        let platform = &self.gate.platform;
        while Instant::now() < deadline {
            let Some(link) = platform.redis.link() else { return Ok(()) };
            // A time that was set by a clock which was ahead is not waited for.
            let is_misdated = agreed_at > platform.clock.horizon() + AGREED_AFTER;
            let mut is_quiet = is_misdated || platform.clock.now() >= agreed_at;
            for shard in 0..SHARDS {
                is_quiet = is_quiet
                    && link.query::<i64>(redis::cmd("XLEN").arg(self.gate.stream_key(shard))).await? == 0;
            }
            if is_quiet {
                return Ok(());
            }
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
        Err(Error::Unavailable("the points that were written behind are still being settled".into()))
    }

    pub async fn admit(&self, posting: Posting) -> Result<Entry> {
        let outcome = self.admissions.submit(posting.member_id.get(), posting).await?;
        self.consumer.wake();
        outcome
    }

    /// Waits a little for what the member has queued so far, which a reversal should not overtake.
    pub async fn catch_up(&self, member_id: MemberId) -> Result<()> {
        let (platform, started) = (&self.gate.platform, Instant::now());
        let Some(link) = platform.redis.link().filter(|_| self.mode.get().changed_at.is_some()) else {
            return Ok(());
        };
        let last: Option<i64> =
            link.query(redis::cmd("HGET").arg(self.gate.gate_key(member_id)).arg("last")).await?;
        let Some(last) = last.map(EntryId::new) else { return Ok(()) };
        while started.elapsed() < WAIT_FOR_DRAINING
            && platform.db.one::<Entry>(store::select_entry(member_id, last)).await?.is_none()
        {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
        Ok(())
    }

    /// While Redis is down, what it holds is unknown, and so not called missing.
    pub async fn find_queued(&self, member_id: MemberId, id: EntryId) -> Result<Option<Entry>> {
        let link = match self.gate.link() {
            Err(_) if !self.mode.get().is_write_behind => return Ok(None),
            link => link?,
        };
        let json: Option<String> =
            link.query(redis::cmd("GET").arg(self.gate.id_marker(member_id, id))).await?;
        let posting =
            json.map(|json| serde_json::from_str::<Posting>(&json)).transpose().map_err(Error::internal)?;
        let own = posting.filter(|posting| posting.member_id == member_id);
        own.map(|posting| queued_entry(&posting, self.gate.platform.clock.now())).transpose()
    }
}

async fn switch(platform: &Platform, mode: &Live<Mode>, is_write_behind: bool) -> Result<()> {
    let mut write = platform.write().await?;
    let old = mode.lock(&mut write).await?;
    if old.is_write_behind == is_write_behind {
        return Ok(());
    }
    let new = Mode { is_write_behind, changed_at: Some(platform.clock.now()), ..Mode::default() };
    mode.commit(write, &old, new).await?;
    match (is_write_behind, platform.redis.link()) {
        (false, None) => tracing::warn!(
            "points now go straight to the database; any that Redis still holds are settled when an instance reaches it"
        ),
        _ => tracing::info!(is_write_behind, "every instance now follows this one's points_write_behind"),
    }
    Ok(())
}

struct Queued {
    ledger: Arc<Ledger>,
    gate: Gate,
    mode: Arc<Live<Mode>>,
}

impl Settle for Queued {
    type Item = Posting;
    type Outcome = <Ledger as Settle>::Outcome;
    const NAME: &'static str = Ledger::NAME;

    async fn settle(&self, postings: &[Posting]) -> Result<Vec<Self::Outcome>> {
        let outcomes = self.ledger.settle(postings).await?;
        self.gate.retire(postings).await;
        Ok(outcomes)
    }
}

impl Streamed for Queued {
    /// A spend must not overtake the credit that pays for it.
    const IS_ORDERED: bool = true;

    /// Its key is free again, and the gate starts anew from the database.
    async fn forget(&self, link: &Link, posting @ &Posting { id, member_id, .. }: &Posting) -> Result<()> {
        let keys = [
            self.gate.source_marker(posting),
            self.gate.id_marker(member_id, id),
            self.gate.gate_key(member_id),
        ];
        link.query(redis::cmd("DEL").arg(&keys)).await
    }

    /// Also after the mode was left, for a Redis that was down then.
    async fn streams(&self) -> Result<Vec<String>> {
        let shards = if self.mode.get().changed_at.is_some() { SHARDS } else { 0 };
        Ok((0..shards).map(|shard| self.gate.stream_key(shard)).collect())
    }
}
