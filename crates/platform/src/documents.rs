//! Rules that operators change at run time. Every instance keeps each document in memory, so a read costs no I/O.

use std::ops::Deref;
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};
use std::time::Duration;

use jishi_kernel::{Error, Result, Timestamp};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::db::{Database, Sql, Table, Transaction};
use crate::read_mostly::ReadMostly;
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
    /// Tells apart two contents with the same version, after the database went back in time.
    pub(crate) updated_at: Timestamp,
}

impl<D> Deref for Versioned<D> {
    type Target = D;

    fn deref(&self) -> &D {
        &self.content
    }
}

impl<D: Document> Versioned<D> {
    /// Stores nothing, so it suits a dry run.
    pub async fn load_or_default(db: Option<&Database>) -> Result<Arc<Self>> {
        let row = match db {
            Some(db) => db.one(select_row::<D>()).await?,
            None => None,
        };
        let unstored = || Self { version: 0, content: D::default(), updated_at: Timestamp::from_millis(0) };
        row.map_or_else(|| Ok(Arc::new(unstored())), Self::parse)
    }

    fn parse(row: DocumentRow) -> Result<Arc<Self>> {
        let content = serde_json::from_str(&row.content_json).map_err(Error::internal)?;
        Ok(Arc::new(Self { version: row.version, content, updated_at: row.updated_at }))
    }
}

#[derive(Table)]
#[table("platform_document")]
struct DocumentRow {
    #[column(key)]
    name: String,
    version: i64,
    content_json: String,
    created_at: Timestamp,
    updated_at: Timestamp,
}

fn select_row<D: Document>() -> Sql {
    DocumentRow::select().and_eq(DocumentRow::NAME, D::NAME)
}

fn select_version<D: Document>() -> Sql {
    Sql::new("SELECT version, updated_at FROM platform_document WHERE name = ?").bind(D::NAME)
}

/// The newest version of a document that this instance knows. Another instance's change arrives within half a second.
pub struct LiveDocument<D> {
    platform: Platform,
    current: ReadMostly<Arc<Versioned<D>>>,
    /// That of `current`. Each cached reply is checked against it, so it needs no lock.
    version: AtomicI64,
}

impl<D: Document> LiveDocument<D> {
    pub async fn open(platform: &Platform) -> Result<Arc<Self>> {
        let db = &platform.db;
        if db.one::<i64>(select_version::<D>()).await?.is_none() {
            let now = platform.clock.now();
            let row = DocumentRow {
                name: D::NAME.to_owned(),
                version: 1,
                content_json: serde_json::to_string(&D::default()).map_err(Error::internal)?,
                created_at: now,
                updated_at: now,
            };
            db.insert_if_absent(row.insert_sql()).await?;
        }
        let current = Versioned::<D>::load_or_default(Some(db)).await?;
        let live = Arc::new(Self {
            platform: platform.clone(),
            version: current.version.into(),
            current: ReadMostly::new(current),
        });
        platform.tasks.spawn_periodic(Poller(live.clone()));
        Ok(live)
    }

    pub fn get(&self) -> Arc<Versioned<D>> {
        self.current.read().clone()
    }

    /// For a quick look by every request. Unlike [`Self::get`], it changes no reference count.
    pub fn inspect<T>(&self, look: impl FnOnce(&D) -> T) -> T {
        look(&self.current.read().content)
    }

    pub fn version(&self) -> i64 {
        self.version.load(Ordering::Acquire)
    }

    /// The stored document, which [`Self::get`] may not know yet.
    pub async fn read(&self) -> Result<Arc<Versioned<D>>> {
        let known = self.get();
        let other = select_row::<D>().push(" AND (version <> ? OR updated_at <> ?)");
        match self.platform.db.one(other.bind(known.version).bind(known.updated_at)).await? {
            Some(row) => Ok(self.make_current(&known, Versioned::parse(row)?)),
            None => Ok(known),
        }
    }

    /// The stored document, without a lock.
    pub async fn read_in(&self, transaction: &mut Transaction) -> Result<Arc<Versioned<D>>> {
        self.stored(transaction, select_version::<D>()).await
    }

    /// The stored document, which cannot change before `transaction` ends.
    pub async fn lock_shared(&self, transaction: &mut Transaction) -> Result<Arc<Versioned<D>>> {
        transaction.lock_shared(D::NAME, self.platform.clock.now()).await?;
        self.stored(transaction, select_version::<D>()).await
    }

    /// The stored document, for a transaction that may go on to [`Self::commit`].
    pub async fn lock(&self, transaction: &mut Transaction) -> Result<Arc<Versioned<D>>> {
        let locked = self.stored(transaction, select_version::<D>().for_update()).await?;
        transaction.lock_exclusive(D::NAME, self.platform.clock.now()).await?;
        Ok(locked)
    }

    /// Stores `content` as the version after the locked one, and commits `write`.
    pub async fn commit(
        &self,
        mut write: Write,
        locked: &Versioned<D>,
        content: D,
    ) -> Result<Arc<Versioned<D>>> {
        let version = locked.version + 1;
        let updated_at = self.platform.clock.now();
        let update = DocumentRow::update()
            .set(DocumentRow::VERSION, version)
            .set(DocumentRow::CONTENT_JSON, serde_json::to_string(&content).map_err(Error::internal)?)
            .set(DocumentRow::UPDATED_AT, updated_at)
            .and_eq(DocumentRow::NAME, D::NAME);
        write.execute(update).await?;
        write.commit().await?;
        Ok(self.make_current(locked, Arc::new(Versioned { version, content, updated_at })))
    }

    async fn stored(&self, transaction: &mut Transaction, version: Sql) -> Result<Arc<Versioned<D>>> {
        let stored = transaction.one::<(i64, Timestamp)>(version).await?;
        let known = self.get();
        if stored == Some((known.version, known.updated_at)) {
            return Ok(known);
        }
        let row = transaction.one(select_row::<D>()).await?;
        let lost = || Error::Internal(format!("platform_document has lost its row {}", D::NAME));
        Ok(self.make_current(&known, Versioned::parse(row.ok_or_else(lost)?)?))
    }

    /// `known` was the current document before `document` was read or written.
    fn make_current(&self, known: &Versioned<D>, document: Arc<Versioned<D>>) -> Arc<Versioned<D>> {
        let mut current = self.current.write();
        let is_newer = document.version > current.version;
        let has_gone_back = !is_newer && std::ptr::eq(known, &**current);
        if is_newer || has_gone_back {
            *current = document.clone();
            self.version.store(document.version, Ordering::Release);
        }
        if has_gone_back {
            // Cached replies are stamped with versions, which repeat once the database has gone back in time.
            self.platform.caches.clear();
        }
        document
    }
}

struct Poller<D>(Arc<LiveDocument<D>>);

impl<D: Document> PeriodicTask for Poller<D> {
    const NAME: &'static str = D::NAME;
    const PAUSE: Duration = Duration::from_millis(400);

    async fn step(&mut self) -> Result<()> {
        self.0.read().await.map(drop)
    }
}
