//! What an engine must do.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::time::Instant;

use jishi_kernel::{Error, Result, boxed};

use crate::condition::Condition;
use crate::document::{Analyzed, Collection};

/// The state of an index at one moment. Instances that share an index all feed it, and this makes that safe: a write
/// succeeds only if no other came since its checkpoint was read.
#[derive(Clone, Debug)]
pub struct Checkpoint {
    /// Names this index. A rebuilt one has another name.
    pub(crate) generation: String,
    /// The engine's token for the last write.
    pub(crate) revision: String,
    /// What the last write stored. `None` in a new index.
    pub(crate) note: Option<String>,
}

impl Checkpoint {
    pub fn is_of_same_index_as(&self, other: &Self) -> bool {
        self.generation == other.generation
    }
}

pub fn another_write_came_first() -> Error {
    Error::Contended("another instance wrote to the search index first".into())
}

/// Rises with each call, unless the system's clock goes back.
pub fn new_generation_number() -> u128 {
    std::time::UNIX_EPOCH.elapsed().map_or(0, |elapsed| elapsed.as_micros())
}

pub struct Batch {
    pub collection: Collection,
    /// By id. `None` removes a document.
    pub documents: BTreeMap<i64, Option<Analyzed>>,
    /// Orders the batches that instances write at the same time: a higher one has the later state.
    pub version: i64,
}

/// A walk through the matching documents, in the order of their ids.
pub struct Scan<'a> {
    pub collection: Collection,
    pub condition: &'a Condition,
    pub ids: RangeInclusive<i64>,
    pub is_descending: bool,
    pub limit: usize,
    /// After this, the engine may stop early. It always makes some progress.
    pub deadline: Instant,
}

#[derive(Default)]
pub struct Scanned {
    /// Each id with the document's `size_bytes`.
    pub hits: Vec<(i64, i64)>,
    /// Set if it stopped early: the last id that it has covered.
    pub stopped_at: Option<i64>,
}

#[boxed]
pub trait Engine: Send + Sync {
    /// `None` if there is no index, or it is known to be damaged.
    async fn checkpoint(&self) -> Result<Option<Checkpoint>>;

    /// Replaces the index, if there is one, with an empty one.
    async fn recreate(&self) -> Result<()>;

    /// Stores the batch, so that searches see it, and the note. It gives `Contended` if `from` is out of date.
    async fn write(&self, from: &Checkpoint, batch: Option<Batch>, note: String) -> Result<Checkpoint>;

    /// Does one short step of clearing the bytes of removed documents. Call it often.
    async fn purge(&self, at: &Checkpoint) -> Result<()>;

    /// Fails if the index is no longer that of `at`, and never gives a part of the answer as the whole.
    async fn scan(&self, at: &Checkpoint, scan: Scan<'_>) -> Result<Scanned>;

    /// The ids and fingerprints of the first documents in the range.
    async fn fingerprints(
        &self,
        at: &Checkpoint,
        collection: Collection,
        ids: RangeInclusive<i64>,
        limit: usize,
    ) -> Result<Vec<(i64, i64)>>;

    /// How many documents it has refused for good. No search finds them.
    async fn count_refused(&self, at: &Checkpoint) -> Result<i64>;

    /// Looks for damage that no search has met yet.
    async fn is_damaged(&self) -> Result<bool>;

    async fn close(&self);
}
