//! Rules that operators change at run time. Every instance holds each whole, so using one costs no I/O.

use std::ops::Deref;
use std::sync::Arc;
use std::time::Duration;

use jishi_kernel::{Error, Result, Timestamp};
use parking_lot::RwLock;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::db::{Database, Sql, Transaction};
use crate::tasks::PeriodicTask;
use crate::{Platform, Write};

/// Its default is stored at the first start, so a later release's default changes nothing.
pub trait Document: Default + Serialize + DeserializeOwned + Send + Sync + 'static {
    /// `domain.entity`.
    const NAME: &'static str;
}

pub struct Versioned<D> {
    pub version: i64,
    pub content: D,
    /// Tells two editions of one version apart, after the database went back in time.
    updated_at: Timestamp,
}

impl<D> Deref for Versioned<D> {
    type Target = D;

    fn deref(&self) -> &D {
        &self.content
    }
}

impl<D: Document> Versioned<D> {
    /// For a dry run: stores nothing.
    pub async fn load_or_default(db: Option<&Database>) -> Result<Arc<Self>> {
        let row = match db {
            Some(db) => db.one(select::<D>(WHOLE)).await?,
            None => None,
        };
        let unstored = || Self { version: 0, content: D::default(), updated_at: Timestamp::from_millis(0) };
        row.map_or_else(|| Ok(Arc::new(unstored())), Self::parse)
    }

    fn parse((version, updated_at, json): (i64, Timestamp, String)) -> Result<Arc<Self>> {
        let content = serde_json::from_str(&json).map_err(Error::internal)?;
        Ok(Arc::new(Self { version, content, updated_at }))
    }
}

const VERSION: &str = "SELECT version, updated_at";
const WHOLE: &str = "SELECT version, updated_at, content_json";

fn select<D: Document>(columns: &'static str) -> Sql {
    Sql::new(columns).push(" FROM platform_document WHERE name = ?").bind(D::NAME)
}

/// The newest edition that this instance knows. Another's change arrives within half a second.
pub struct LiveDocument<D> {
    platform: Platform,
    current: RwLock<Arc<Versioned<D>>>,
}

impl<D: Document> LiveDocument<D> {
    pub async fn open(platform: &Platform) -> Result<Arc<Self>> {
        let db = &platform.db;
        if db.one::<i64>(select::<D>(VERSION)).await?.is_none() {
            let (json, now) =
                (serde_json::to_string(&D::default()).map_err(Error::internal)?, platform.clock.now());
            let insert = Sql::new(
                "INSERT INTO platform_document (name, version, content_json, created_at, updated_at) VALUES (?, 1, ?, ?, ?)",
            );
            db.insert_if_absent(insert.bind(D::NAME).bind(json).bind(now).bind(now)).await?;
        }
        let live = Arc::new(Self {
            platform: platform.clone(),
            current: Versioned::<D>::load_or_default(Some(db)).await?.into(),
        });
        platform.tasks.spawn_periodic(Follower(live.clone()));
        Ok(live)
    }

    pub fn get(&self) -> Arc<Versioned<D>> {
        self.current.read().clone()
    }

    pub fn version(&self) -> i64 {
        self.current.read().version
    }

    /// The stored edition, which cannot change before `transaction` ends.
    pub async fn lock_shared(&self, transaction: &mut Transaction) -> Result<Arc<Versioned<D>>> {
        transaction.lock_shared(D::NAME, self.platform.clock.now()).await?;
        self.stored(transaction, select::<D>(VERSION)).await
    }

    /// The stored edition, for a transaction that may go on to [`Self::commit`].
    pub async fn lock(&self, transaction: &mut Transaction) -> Result<Arc<Versioned<D>>> {
        let locked = self.stored(transaction, select::<D>(VERSION).for_update()).await?;
        transaction.lock_exclusive(D::NAME, self.platform.clock.now()).await?;
        Ok(locked)
    }

    /// Stores the edition after the locked one, and commits `write`.
    pub async fn commit(
        &self,
        mut write: Write,
        locked: &Versioned<D>,
        content: D,
    ) -> Result<Arc<Versioned<D>>> {
        let (version, json) = (locked.version + 1, serde_json::to_string(&content).map_err(Error::internal)?);
        let sql = Sql::new(
            "UPDATE platform_document SET version = ?, content_json = ?, updated_at = ? WHERE name = ?",
        );
        let updated_at = self.platform.clock.now();
        write.execute(sql.bind(version).bind(json).bind(updated_at).bind(D::NAME)).await?;
        write.commit().await?;
        Ok(self.adopt(locked, Arc::new(Versioned { version, content, updated_at })))
    }

    async fn stored(&self, transaction: &mut Transaction, version: Sql) -> Result<Arc<Versioned<D>>> {
        let stored = transaction.one::<(i64, Timestamp)>(version).await?;
        let known = self.get();
        if stored == Some((known.version, known.updated_at)) {
            return Ok(known);
        }
        let row = transaction.one(select::<D>(WHOLE)).await?;
        let lost = || Error::Internal(format!("platform_document has lost its row {}", D::NAME));
        Ok(self.adopt(&known, Versioned::parse(row.ok_or_else(lost)?)?))
    }

    /// `known` was the current edition before `edition` was read or written.
    fn adopt(&self, known: &Versioned<D>, edition: Arc<Versioned<D>>) -> Arc<Versioned<D>> {
        let mut current = self.current.write();
        if edition.version > current.version {
            *current = edition.clone();
        } else if std::ptr::eq(known, &**current) {
            // The database went back in time. Ready replies are stamped with versions, which now repeat.
            *current = edition.clone();
            self.platform.caches.clear();
        }
        edition
    }
}

struct Follower<D>(Arc<LiveDocument<D>>);

impl<D: Document> PeriodicTask for Follower<D> {
    const NAME: &'static str = D::NAME;
    const PAUSE: Duration = Duration::from_millis(400);

    async fn step(&mut self) -> Result<()> {
        let known = self.0.get();
        let other = select::<D>(WHOLE).push(" AND (version <> ? OR updated_at <> ?)");
        if let Some(row) = self.0.platform.db.one(other.bind(known.version).bind(known.updated_at)).await? {
            self.0.adopt(&known, Versioned::parse(row)?);
        }
        Ok(())
    }
}

// SHIM: use Versioned
pub use self::Versioned as Edition;
// SHIM: use LiveDocument
pub use self::LiveDocument as Live;

impl<D: Document> Versioned<D> {
    // SHIM: use load_or_default
    pub async fn peek(db: Option<&Database>) -> Result<Arc<Self>> {
        Self::load_or_default(db).await
    }
}

impl<D: Document> LiveDocument<D> {
    // SHIM: use lock_shared
    pub async fn pin(&self, transaction: &mut Transaction) -> Result<Arc<Versioned<D>>> {
        self.lock_shared(transaction).await
    }
}
