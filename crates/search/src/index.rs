//! The index, whichever engine holds it.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::Duration;

use jishi_kernel::{Error, Result, boxed};
use jishi_platform::Platform;
use jishi_platform::fair::FairSemaphore;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::document::{Analyzed, Collection, Document};
use crate::embedded::Embedded;
use crate::engine::{Batch, Checkpoint, Engine};
use crate::health::Health;
use crate::open_search::OpenSearch;
use crate::session::Session;
use crate::settings::Settings;

/// Raise it when tokens, documents or an engine's layout change. An index of another format is rebuilt.
const FORMAT: u32 = 2;
const SESSIONS_PER_CORE: usize = 8;
const QUEUE_TIMEOUT: Duration = Duration::from_secs(5);

/// What is stored with each write.
#[derive(Serialize, Deserialize)]
struct Note<P> {
    format: u32,
    progress: P,
}

impl Checkpoint {
    /// Whether nothing was written to the index yet.
    pub fn is_new(&self) -> bool {
        self.note.is_none()
    }

    /// What the last write stored. `None` in a new index, and in one that another release made in another format.
    pub fn progress<P: DeserializeOwned>(&self) -> Option<P> {
        let note: Note<P> = serde_json::from_str(self.note.as_ref()?).ok()?;
        (note.format == FORMAT).then_some(note.progress)
    }
}

pub struct Index {
    engine: Box<dyn Engine>,
    is_embedded: bool,
    pub health: Health,
    sessions: FairSemaphore,
    /// Half of the machine's, so that a flood of searches leaves the rest to orders.
    cores: Arc<FairSemaphore>,
}

#[boxed]
impl Index {
    /// Neither reads nor creates anything yet.
    pub fn open(platform: &Platform, settings: &Settings, collections: &[Collection]) -> Result<Self> {
        let cores = std::thread::available_parallelism().map_or(1, |count| (count.get() / 2).max(1));
        let engine: Box<dyn Engine> = match settings {
            Settings::Embedded(folder) => Box::new(Embedded::new(folder.clone(), collections, cores)),
            Settings::OpenSearch(cluster) => Box::new(OpenSearch::new(platform, cluster)?),
        };
        Ok(Self {
            engine,
            is_embedded: matches!(settings, Settings::Embedded(_)),
            health: Health::new(),
            sessions: FairSemaphore::new("searches", cores * SESSIONS_PER_CORE, QUEUE_TIMEOUT),
            cores: Arc::new(FairSemaphore::new("searches", cores, QUEUE_TIMEOUT)),
        })
    }

    /// Waits for the caller's turn. It refuses while the index could give only a part of the answer.
    pub async fn session(&self) -> Result<Session<'_>> {
        let checkpoint = self.health.require_ready()?;
        Ok(Session {
            engine: &*self.engine,
            checkpoint,
            cores: &self.cores,
            is_embedded: self.is_embedded,
            permit: self.sessions.acquire().await?,
        })
    }

    /// `None` if there is no index, or it is known to be damaged.
    pub async fn checkpoint(&self) -> Result<Option<Checkpoint>> {
        let checkpoint = self.engine.checkpoint().await.inspect_err(|_| self.health.set_down(true))?;
        self.health.observe(checkpoint.as_ref());
        Ok(checkpoint)
    }

    /// Replaces the index with an empty one.
    pub async fn recreate(&self) -> Result<()> {
        self.health.observe(None);
        self.engine.recreate().await.inspect_err(|_| self.health.set_down(true))
    }

    /// Stores how far the feeding has come. It gives `Contended` if another write came after `from`.
    pub async fn save_progress(&self, from: &Checkpoint, progress: &impl Serialize) -> Result<Checkpoint> {
        let note = serde_json::to_string(&Note { format: FORMAT, progress }).map_err(Error::internal)?;
        self.write(from, None, note).await
    }

    /// Adds, replaces or, for `None`, removes documents. It gives `Contended` if another write came after `from`.
    ///
    /// `version` must be the number of an event that was committed before the documents were read.
    pub async fn save_documents(
        &self,
        from: &Checkpoint,
        collection: Collection,
        documents: BTreeMap<i64, Option<Document>>,
        version: i64,
    ) -> Result<Checkpoint> {
        let note =
            from.note.clone().ok_or_else(|| Error::internal("the search index has no progress yet"))?;
        if documents.is_empty() {
            return Ok(from.clone());
        }
        let analyze = move |document| Analyzed::of(collection.matching, document);
        let analyze_all =
            move || documents.into_iter().map(|(id, document)| (id, document.map(analyze))).collect();
        let documents = tokio::task::spawn_blocking(analyze_all).await.map_err(Error::internal)?;
        self.write(from, Some(Batch { collection, documents, version }), note).await
    }

    async fn write(&self, from: &Checkpoint, batch: Option<Batch>, note: String) -> Result<Checkpoint> {
        let outcome = self.engine.write(from, batch, note).await;
        self.health.set_down(!matches!(outcome, Ok(_) | Err(Error::Contended(_))));
        outcome
    }

    /// Does one short step of clearing the bytes of removed documents. Call it often.
    pub async fn purge(&self, at: &Checkpoint) -> Result<()> {
        self.engine.purge(at).await
    }

    /// The ids of the first documents in the range, each with its [`Document::fingerprint`].
    pub async fn fingerprints(
        &self,
        at: &Checkpoint,
        collection: Collection,
        ids: RangeInclusive<i64>,
        limit: usize,
    ) -> Result<Vec<(i64, i64)>> {
        self.engine.fingerprints(at, collection, ids, limit).await
    }

    /// How many documents the engine has refused for good. No search finds them.
    pub async fn count_refused(&self, at: &Checkpoint) -> Result<i64> {
        self.engine.count_refused(at).await
    }

    /// Reads the whole index, if the engine does not watch over that itself.
    pub async fn is_damaged(&self) -> Result<bool> {
        self.engine.is_damaged().await
    }

    pub async fn close(&self) {
        self.engine.close().await;
    }
}
