//! The bulk copy, and following the changes made since it began.

use std::collections::{BTreeSet, HashSet};
use std::time::{Duration, Instant};

use jishi_kernel::Result;
use jishi_platform::checkpoint;
use jishi_platform::maintenance::Maintenance;
use serde::{Deserialize, Serialize};

use super::source::{Fetched, Mark, Source};
use super::table_import::TableImport;
use crate::import::members::Destination;
use crate::import::rows::{IfExists, ROWS_PER_BATCH, RowOutcome};
use crate::import::{Observer, Row, Tally};
use crate::{Settings, errors};

const POLL_INTERVAL: Duration = Duration::from_secs(1);
/// Past this, a refused row is reported at once, and the next run copies everything again.
const MAX_RETRIED_ROWS: usize = 2000;

pub struct Plan {
    pub updates: bool,
    pub is_dry: bool,
    /// A transaction that commits this long after it set its rows' time is still seen.
    pub overlap_seconds: i64,
    pub following: Option<Following>,
}

impl Plan {
    fn mirrors(&self) -> bool {
        self.updates || self.following.is_some()
    }
}

pub struct Following {
    /// It has caught up once nothing has changed for so long.
    pub quiet_for: Duration,
}

#[derive(Default, Serialize, Deserialize)]
struct Checkpoint {
    /// The last id of a copy that is under way.
    copied_through: Option<i64>,
    is_copied: bool,
    /// Every change before this has been taken in.
    followed_through: Option<Mark>,
    /// Tried again at the end, since the cause may be another row's: a phone that has yet to be given up.
    refused: BTreeSet<i64>,
    has_forgotten_refusals: bool,
    /// Rows with higher ids are read whatever their time, since an insert may leave it NULL.
    new_after: Option<i64>,
    has_seen_maintenance: bool,
}

struct Copying<'a> {
    table_import: TableImport<'a>,
    name: String,
    checkpoint: Checkpoint,
    tally: Tally,
    reported: HashSet<u64>,
}

pub async fn copy(
    source: Source,
    settings: &Settings,
    plan: Plan,
    observer: &mut impl Observer,
) -> Result<Tally> {
    if plan.following.is_some() && !source.can_be_followed() {
        return Err(errors::cannot_follow());
    }
    let copying = Destination::with(settings, plan.is_dry, async |destination, context| {
        let name = format!("import/{}", source.name());
        let checkpoint = match &destination {
            Destination::Database { platform, .. } => {
                let mut checkpoint: Checkpoint = checkpoint::load(platform, &name).await?.unwrap_or_default();
                let is_in_maintenance = Maintenance::open(platform).await?.require_writable().is_err();
                if plan.mirrors() && checkpoint.has_seen_maintenance && !is_in_maintenance {
                    return Err(errors::after_cut_over());
                }
                checkpoint.has_seen_maintenance |= is_in_maintenance;
                checkpoint
            }
            Destination::DryRun { .. } => Checkpoint::default(),
        };
        let mut copying = Copying {
            table_import: TableImport::new(source, &context, destination, observer)?,
            name,
            checkpoint,
            tally: Tally::default(),
            reported: HashSet::new(),
        };
        let Checkpoint { copied_through, is_copied, has_forgotten_refusals, .. } = &mut copying.checkpoint;
        if plan.updates || (*is_copied && *has_forgotten_refusals) {
            (*copied_through, *is_copied, *has_forgotten_refusals) = (None, false, false);
        }
        if plan.following.is_none() || !*is_copied {
            copying.in_bulk(&plan, observer).await?;
        }
        if let Some(following) = &plan.following {
            copying.follow(following, plan.overlap_seconds, observer).await?;
            copying.retry_refused(observer).await?;
        }
        copying.table_import.reader.conclude(observer);
        Ok(copying.tally)
    });
    copying.await
}

impl Copying<'_> {
    async fn in_bulk(&mut self, plan: &Plan, observer: &mut impl Observer) -> Result<()> {
        // Taken before the first row is read. An older one is always safe.
        if self.checkpoint.followed_through.is_none() {
            self.checkpoint.followed_through = self.table_import.source.mark(plan.overlap_seconds).await?;
        }
        if let Some(id) = self.checkpoint.copied_through {
            observer.warn(&errors::resuming(id));
        }
        let if_exists = if plan.mirrors() { IfExists::Mirror } else { IfExists::Skip };
        loop {
            let rows = self.table_import.source.after_id(self.checkpoint.copied_through).await?;
            for (row, outcome) in self.table_import.take(&rows, if_exists).await? {
                self.count(&row, outcome, plan.following.is_some(), observer);
            }
            self.pass(&rows);
            self.checkpoint.copied_through = rows.last().map(|last| last.id);
            self.checkpoint.is_copied |= rows.is_empty();
            self.save(observer).await?;
            if rows.is_empty() {
                return Ok(());
            }
        }
    }

    async fn follow(
        &mut self,
        following: &Following,
        overlap_seconds: i64,
        observer: &mut impl Observer,
    ) -> Result<()> {
        let mut changed_at = Instant::now();
        loop {
            let began = Instant::now();
            let next = self.table_import.source.mark(overlap_seconds).await?;
            let mut last = None;
            let since = self.checkpoint.followed_through.clone().ok_or_else(errors::copied_without_times)?;
            let before = self.tally;
            loop {
                let mut rows = self.table_import.source.changed(&since, last.as_ref()).await?;
                self.take_changes(&rows, false, observer).await?;
                last = rows.pop();
                if rows.len() + 1 < ROWS_PER_BATCH {
                    break;
                }
            }
            loop {
                let rows = self.table_import.source.after_id(self.checkpoint.new_after).await?;
                self.take_changes(&rows, false, observer).await?;
                if !self.pass(&rows) {
                    break;
                }
            }
            self.checkpoint.followed_through = next;
            self.save(observer).await?;
            if (self.tally.created, self.tally.updated) != (before.created, before.updated) {
                changed_at = Instant::now();
            } else if began.saturating_duration_since(changed_at) >= following.quiet_for {
                return Ok(());
            }
            tokio::time::sleep(POLL_INTERVAL).await;
        }
    }

    async fn retry_refused(&mut self, observer: &mut impl Observer) -> Result<()> {
        for ids in Vec::from_iter(std::mem::take(&mut self.checkpoint.refused)).chunks(ROWS_PER_BATCH) {
            let rows = self.table_import.source.with_ids(ids).await?;
            self.take_changes(&rows, true, observer).await?;
        }
        self.save(observer).await
    }

    /// The overlap reads a row many times, so one that is unchanged is not counted, and a refusal only `at_last`.
    async fn take_changes(
        &mut self,
        rows: &[Fetched],
        at_last: bool,
        observer: &mut impl Observer,
    ) -> Result<()> {
        for (row, outcome) in self.table_import.take(rows, IfExists::Mirror).await? {
            match outcome {
                RowOutcome::Skipped => drop(self.checkpoint.refused.remove(&(row.line as i64))),
                outcome => self.count(&row, outcome, !at_last, observer),
            }
        }
        Ok(())
    }

    /// Moves past a batch in the order of ids only if it is full, so the newest rows are read again.
    fn pass(&mut self, rows: &[Fetched]) -> bool {
        let last = rows.get(ROWS_PER_BATCH - 1).map(|last| last.id);
        self.checkpoint.new_after = self.checkpoint.new_after.max(last);
        last.is_some()
    }

    /// With `tries_again`, a refusal is only a warning until the last try.
    fn count(&mut self, row: &Row, outcome: RowOutcome, tries_again: bool, observer: &mut impl Observer) {
        let id = row.line as i64;
        let refused = &mut self.checkpoint.refused;
        let was_refused = refused.remove(&id);
        if let RowOutcome::Refused(reason) = &outcome {
            let is_remembered = id > 0 && refused.len() < MAX_RETRIED_ROWS && refused.insert(id);
            self.checkpoint.has_forgotten_refusals |= !is_remembered;
            if is_remembered && tries_again {
                if !was_refused {
                    observer.warn(&errors::refused_for_now(id, reason.message()));
                }
                return;
            }
            if !self.reported.insert(row.line) {
                return;
            }
        }
        self.tally.count(outcome, &self.table_import.source.header, row, observer);
    }

    async fn save(&self, observer: &mut impl Observer) -> Result<()> {
        observer.advanced(self.tally);
        let Destination::Database { platform, .. } = &self.table_import.destination else { return Ok(()) };
        checkpoint::save(platform, &self.name, &self.checkpoint).await
    }
}
