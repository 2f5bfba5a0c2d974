//! The engine that needs no server: SQLite's FTS5, in a file of its own, so that it never takes the database's writer.

mod file;
mod folder;
mod partitions;
mod syntax;
#[cfg(test)]
mod tests;

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use jishi_kernel::{Error, Result, boxed};
use parking_lot::Mutex;

use self::file::IndexFile;
use self::folder::Folder;
use crate::document::Collection;
use crate::engine::{Batch, Checkpoint, Engine, Scan, Scanned, another_write_came_first};
use crate::errors;

/// About 6,000 reviews. The costliest query takes under a tenth of a second for them.
const TERMS_PER_PARTITION: i64 = 2_000_000;
/// After a purge, the next waits so many times as long as it took. So purges take about a twentieth of the time.
const PURGE_PAUSE_FACTOR: u32 = 19;
const MAX_PURGE_PAUSE: Duration = Duration::from_secs(10);

const SQLITE_ERROR: i32 = 1;
const SQLITE_CORRUPT: i32 = 11;
const SQLITE_NOTADB: i32 = 26;

pub struct Embedded {
    folder: Folder,
    collections: Vec<Collection>,
    reader_count: usize,
    terms_per_partition: i64,
    current: Mutex<Option<Arc<Generation>>>,
    next_purge_at: Mutex<Instant>,
}

struct Generation {
    number: u128,
    file: IndexFile,
    is_damaged: AtomicBool,
    /// Whether the log may hold pages from before a purge. An earlier process may have left some.
    has_stale_log: AtomicBool,
}

impl Generation {
    /// From now on, a checkpoint asks for a rebuild.
    fn note_damage(&self, error: &sqlx::Error) {
        if !self.is_damaged.swap(true, Ordering::Relaxed) {
            tracing::warn!(%error, "the search index is damaged");
        }
    }

    async fn purge(&self) -> sqlx::Result<()> {
        if self.file.purge_partition().await? || self.has_stale_log.load(Ordering::Relaxed) {
            self.has_stale_log.store(true, Ordering::Relaxed);
            let is_empty = self.file.empty_log().await?;
            self.has_stale_log.store(!is_empty, Ordering::Relaxed);
        }
        Ok(())
    }
}

/// SQLite's primary result code.
fn code_of(error: &sqlx::Error) -> Option<i32> {
    error.as_database_error()?.code()?.parse::<i32>().ok().map(|extended| extended & 0xFF)
}

fn shows_damage(error: &sqlx::Error) -> bool {
    matches!(code_of(error), Some(SQLITE_CORRUPT | SQLITE_NOTADB))
        || matches!(
            error,
            sqlx::Error::RowNotFound | sqlx::Error::Decode(_) | sqlx::Error::ColumnDecode { .. }
        )
}

impl Embedded {
    pub fn new(folder: PathBuf, collections: &[Collection], searches_at_once: usize) -> Self {
        Self {
            folder: Folder(folder),
            collections: collections.to_vec(),
            reader_count: searches_at_once,
            terms_per_partition: TERMS_PER_PARTITION,
            current: Mutex::new(None),
            next_purge_at: Mutex::new(Instant::now()),
        }
    }

    fn failure(&self, cause: impl Display) -> Error {
        Error::Unavailable(format!("the search index in {} cannot be used: {cause}", self.folder.0.display()))
    }

    fn failure_of(&self, generation: &Generation, error: sqlx::Error) -> Error {
        if shows_damage(&error) {
            generation.note_damage(&error);
        }
        self.failure(error)
    }

    /// Looks at the folder, since another process may have replaced the file, or an operator removed it.
    fn newest(&self) -> Result<Option<Arc<Generation>>> {
        let newest = self.folder.newest().map_err(|error| self.failure(error))?;
        let mut current = self.current.lock();
        if current.as_ref().map(|current| current.number) != newest {
            *current = newest.map(|number| {
                let file = IndexFile::open(&self.folder.file_of(number), self.reader_count);
                Arc::new(Generation { number, file, is_damaged: false.into(), has_stale_log: true.into() })
            });
        }
        Ok(current.clone())
    }

    fn generation_of(&self, checkpoint: &Checkpoint) -> Option<Arc<Generation>> {
        self.current.lock().clone().filter(|current| current.number.to_string() == checkpoint.generation)
    }
}

#[boxed]
impl Engine for Embedded {
    async fn checkpoint(&self) -> Result<Option<Checkpoint>> {
        let newest = self.newest()?.filter(|newest| !newest.is_damaged.load(Ordering::Relaxed));
        let Some(generation) = newest else { return Ok(None) };
        match generation.file.progress().await {
            Ok((revision, note)) => Ok(Some(Checkpoint {
                generation: generation.number.to_string(),
                revision: revision.to_string(),
                note,
            })),
            // A file that was emptied is a database without tables.
            Err(error) if shows_damage(&error) || code_of(&error) == Some(SQLITE_ERROR) => {
                generation.note_damage(&error);
                Ok(None)
            }
            Err(error) => Err(self.failure(error)),
        }
    }

    async fn recreate(&self) -> Result<()> {
        let generation = self.folder.next_generation().map_err(|error| self.failure(error))?;
        // The old file goes first, which makes room on a full disk.
        self.current.lock().take();
        self.folder.remove_before(generation).map_err(|error| self.failure(error))?;
        let draft = self.folder.draft_of(generation);
        let created = IndexFile::create(&draft, &self.collections).await;
        match created.and_then(|()| Ok(std::fs::rename(draft, self.folder.file_of(generation))?)) {
            Ok(()) => self.folder.remove_before(generation).map_err(|error| self.failure(error)),
            // Another task began later, and has removed this draft. Its index will do.
            Err(_) if self.folder.has_any_after(generation) => Ok(()),
            Err(error) => Err(self.failure(error)),
        }
    }

    async fn write(&self, from: &Checkpoint, batch: Option<Batch>, note: String) -> Result<Checkpoint> {
        let generation = self.generation_of(from).ok_or_else(another_write_came_first)?;
        let revision: i64 = from.revision.parse().map_err(Error::internal)?;
        let written = generation.file.write(revision, batch, &note, self.terms_per_partition).await;
        match written.map_err(|error| self.failure_of(&generation, error))? {
            true => Ok(Checkpoint { revision: (revision + 1).to_string(), note: Some(note), ..from.clone() }),
            false => Err(another_write_came_first()),
        }
    }

    async fn purge(&self, at: &Checkpoint) -> Result<()> {
        let started = Instant::now();
        let is_due = started >= *self.next_purge_at.lock();
        let Some(generation) = self.generation_of(at).filter(|_| is_due) else { return Ok(()) };
        let outcome = generation.purge().await;
        *self.next_purge_at.lock() =
            Instant::now() + (started.elapsed() * PURGE_PAUSE_FACTOR).min(MAX_PURGE_PAUSE);
        outcome.map_err(|error| self.failure_of(&generation, error))
    }

    async fn scan(&self, at: &Checkpoint, scan: Scan<'_>) -> Result<Scanned> {
        let generation = self.generation_of(at).ok_or_else(errors::index_is_building)?;
        generation.file.scan(scan).await.map_err(|error| self.failure_of(&generation, error))
    }

    async fn fingerprints(
        &self,
        at: &Checkpoint,
        collection: Collection,
        ids: RangeInclusive<i64>,
        limit: usize,
    ) -> Result<Vec<(i64, i64)>> {
        let generation = self.generation_of(at).ok_or_else(errors::index_is_building)?;
        let read = generation.file.fingerprints(collection, ids, limit).await;
        read.map_err(|error| self.failure_of(&generation, error))
    }

    /// It takes any document.
    async fn count_refused(&self, _: &Checkpoint) -> Result<i64> {
        Ok(0)
    }

    async fn is_damaged(&self) -> Result<bool> {
        let Some(generation) = self.newest()? else { return Ok(false) };
        match generation.file.passes_check().await {
            Ok(passes) => Ok(!passes),
            Err(error) if shows_damage(&error) => Ok(true),
            Err(error) => Err(self.failure(error)),
        }
    }

    async fn close(&self) {
        let current = self.current.lock().take();
        if let Some(generation) = current {
            generation.file.close().await;
        }
    }
}
