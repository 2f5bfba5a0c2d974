//! Keeps the index up to date. It fills a new index from the tables, and then follows the outbox.
//!
//! An event only says which row to read again, so reading it twice does no harm. Each step begins from the progress
//! that is stored in the index, so instances may share an index or each have one.

use std::sync::Arc;
use std::time::{Duration, Instant};

use jishi_kernel::{Error, Result};
use jishi_platform::db::Database;
use jishi_platform::tasks::PeriodicTask;
use jishi_platform::{Platform, outbox};
use jishi_search::{Checkpoint, Index, IndexState};

use super::progress::{Position, Progress};
use super::source::Source;

const ROWS_PER_READ: usize = 1024;

pub struct Follower {
    platform: Platform,
    index: Arc<Index>,
    /// While events come faster than one read takes them: the number of an event, and when that was the newest.
    milestone: Option<(i64, Instant)>,
}

impl PeriodicTask for Follower {
    const NAME: &'static str = "feeding the search index";
    const PAUSE: Duration = Duration::from_millis(200);

    async fn step(&mut self) -> Result<()> {
        loop {
            match self.advance().await {
                Ok(true) => {}
                // Another instance has done this step.
                Ok(false) | Err(Error::Contended(_)) => return Ok(()),
                Err(error) => return Err(error),
            }
        }
    }
}

impl Follower {
    pub fn new(platform: &Platform, index: Arc<Index>) -> Self {
        Self { platform: platform.clone(), index, milestone: None }
    }

    /// Returns whether there is more to do at once.
    async fn advance(&mut self) -> Result<bool> {
        let Some(checkpoint) = self.index.checkpoint().await? else {
            return self.rebuild("there is none to use yet").await;
        };
        match checkpoint.progress() {
            Some(Progress { position, scan: Some(scan) }) => self.scan(checkpoint, position, scan).await,
            Some(Progress { position, scan: None }) => self.follow(checkpoint, position).await,
            None if checkpoint.is_new() => self.begin(checkpoint).await,
            None => self.rebuild("another release made it").await,
        }
    }

    async fn rebuild(&self, reason: &str) -> Result<bool> {
        self.index.recreate().await?;
        // Without this check, an engine that loses each new index would be asked for more without a pause.
        let checkpoint = self.index.checkpoint().await?;
        checkpoint.ok_or_else(|| Error::Unavailable("the new search index is missing".into()))?;
        tracing::info!("building the search index, because {reason}");
        Ok(true)
    }

    /// The position is taken before any row is read, so the events after it cover what the scan misses.
    async fn begin(&self, checkpoint: Checkpoint) -> Result<bool> {
        self.number_all_events().await?;
        let position = Position::newest(&self.platform.db).await?;
        let progress = Progress { position, scan: Some((Source::ALL[0], 0)) };
        self.index.save_progress(&checkpoint, &progress).await.map(|_| true)
    }

    async fn scan(
        &self,
        mut checkpoint: Checkpoint,
        position: Position,
        (source, last_id): (Source, i64),
    ) -> Result<bool> {
        let db = &self.platform.db;
        let ids = source.ids_after(db, last_id, ROWS_PER_READ).await?;
        for batch in source.batches(db, &ids).await? {
            let documents = source.documents(db, &batch).await?;
            let documents = documents.into_iter().map(|(id, document)| (id, Some(document))).collect();
            checkpoint = self
                .index
                .save_documents(&checkpoint, source.collection(), documents, position.number)
                .await?;
        }
        let scan = match ids.last() {
            Some(last_id) if ids.len() == ROWS_PER_READ => Some((source, *last_id)),
            _ => source.next().map(|next| (next, 0)),
        };
        self.index.save_progress(&checkpoint, &Progress { position, scan }).await.map(|_| true)
    }

    async fn follow(&mut self, mut checkpoint: Checkpoint, position: Position) -> Result<bool> {
        let db = &self.platform.db;
        let started = Instant::now();
        if self.index.health.state() != IndexState::Ready {
            self.number_all_events().await?;
        }
        let Some(changes) = position.next_changes(db).await? else {
            return self
                .rebuild("the database was restored, or has pruned events that the index lacks")
                .await;
        };
        for (source, ids) in changes.ids {
            let ids = Vec::from_iter(ids);
            checkpoint = reindex(db, &self.index, checkpoint, source, &ids, changes.position.number).await?;
        }
        let reached_number = changes.position.number;
        if changes.position != position {
            let progress = Progress { position: changes.position, scan: None };
            checkpoint = self.index.save_progress(&checkpoint, &progress).await?;
        }
        self.index.purge(&checkpoint).await?;
        if !changes.has_more {
            self.milestone = None;
            self.index.health.set_current(checkpoint, started);
        } else if let Some((_, as_of)) = self.milestone.take_if(|(number, _)| *number <= reached_number) {
            // In a long flash sale the newest event is never reached, though the index is only a moment behind.
            self.index.health.set_current(checkpoint, as_of);
        } else if self.milestone.is_none() {
            self.milestone = Some((*outbox::positions(db).await?.end(), started));
        }
        Ok(changes.has_more)
    }

    /// An import that ran while no server did leaves events without numbers. The index is not complete without them.
    async fn number_all_events(&self) -> Result<()> {
        while outbox::number_committed(&self.platform).await? {}
        Ok(())
    }
}

/// Makes the index agree with these rows as they are now. `event_number` is that of an event that is already committed.
pub async fn reindex(
    db: &Database,
    index: &Index,
    mut checkpoint: Checkpoint,
    source: Source,
    ids: &[i64],
    event_number: i64,
) -> Result<Checkpoint> {
    for batch in source.batches(db, ids).await? {
        let mut current = source.documents(db, &batch).await?;
        let documents = batch.iter().map(|id| (*id, current.remove(id))).collect();
        checkpoint = index.save_documents(&checkpoint, source.collection(), documents, event_number).await?;
    }
    Ok(checkpoint)
}
