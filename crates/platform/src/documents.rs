//! Rules that operators change at run time. Every instance holds each whole, so using one costs no I/O.

use std::ops::Deref;
use std::sync::Arc;
use std::time::Duration;

use jishi_kernel::{Error, Result};
use parking_lot::RwLock;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::db::{Database, Sql, Transaction};
use crate::tasks::Chore;
use crate::{Platform, Write};

/// Its default is stored at the first start, so a later release's default changes nothing.
pub trait Document: Default + Serialize + DeserializeOwned + Send + Sync + 'static {
    /// `domain.entity`.
    const NAME: &'static str;
}

pub struct Edition<D> {
    pub version: i64,
    pub content: D,
}

impl<D> Deref for Edition<D> {
    type Target = D;

    fn deref(&self) -> &D {
        &self.content
    }
}

impl<D: Document> Edition<D> {
    /// For a dry run: stores nothing.
    pub async fn peek(db: Option<&Database>) -> Result<Arc<Self>> {
        let row = match db {
            Some(db) => db.one(select::<D>(WHOLE)).await?,
            None => None,
        };
        row.map_or_else(|| Ok(Arc::new(Self { version: 0, content: D::default() })), Self::parse)
    }

    fn parse((version, json): (i64, String)) -> Result<Arc<Self>> {
        Ok(Arc::new(Self { version, content: serde_json::from_str(&json).map_err(Error::internal)? }))
    }
}

const VERSION: &str = "SELECT version";
const WHOLE: &str = "SELECT version, content_json";

fn select<D: Document>(columns: &'static str) -> Sql {
    Sql::new(columns).push(" FROM platform_document WHERE name = ?").bind(D::NAME)
}

/// The newest edition that this instance knows. Another's change arrives within half a second.
pub struct Live<D> {
    platform: Platform,
    current: RwLock<Arc<Edition<D>>>,
}

impl<D: Document> Live<D> {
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
            current: Edition::<D>::peek(Some(db)).await?.into(),
        });
        platform.tasks.repeat(Follower(live.clone()));
        Ok(live)
    }

    pub fn get(&self) -> Arc<Edition<D>> {
        self.current.read().clone()
    }

    pub fn version(&self) -> i64 {
        self.current.read().version
    }

    /// The stored edition, which cannot change before `transaction` ends.
    pub async fn pin(&self, transaction: &mut Transaction) -> Result<Arc<Edition<D>>> {
        self.stored(transaction, select::<D>(VERSION).for_share()).await
    }

    /// The stored edition, for a transaction that may go on to [`Self::commit`].
    pub async fn lock(&self, transaction: &mut Transaction) -> Result<Arc<Edition<D>>> {
        self.stored(transaction, select::<D>(VERSION).for_update()).await
    }

    /// Stores the edition after the locked one, and commits `write`.
    pub async fn commit(&self, mut write: Write, locked: &Edition<D>, content: D) -> Result<Arc<Edition<D>>> {
        let (version, json) = (locked.version + 1, serde_json::to_string(&content).map_err(Error::internal)?);
        let sql = Sql::new(
            "UPDATE platform_document SET version = ?, content_json = ?, updated_at = ? WHERE name = ?",
        );
        write.execute(sql.bind(version).bind(json).bind(self.platform.clock.now()).bind(D::NAME)).await?;
        write.commit().await?;
        Ok(self.adopt(Arc::new(Edition { version, content })))
    }

    async fn stored(&self, transaction: &mut Transaction, version: Sql) -> Result<Arc<Edition<D>>> {
        let (version, known) = (transaction.one::<i64>(version).await?, self.get());
        if version == Some(known.version) {
            return Ok(known);
        }
        let row = transaction.one(select::<D>(WHOLE)).await?;
        let lost = || Error::Internal(format!("platform_document has lost its row {}", D::NAME));
        Ok(self.adopt(Edition::parse(row.ok_or_else(lost)?)?))
    }

    fn adopt(&self, edition: Arc<Edition<D>>) -> Arc<Edition<D>> {
        let mut current = self.current.write();
        if edition.version > current.version {
            *current = edition.clone();
        }
        edition
    }
}

struct Follower<D>(Arc<Live<D>>);

impl<D: Document> Chore for Follower<D> {
    const NAME: &'static str = D::NAME;
    const PAUSE: Duration = Duration::from_millis(400);

    async fn step(&mut self) -> Result<()> {
        let newer = select::<D>(WHOLE).push(" AND version > ?").bind(self.0.version());
        if let Some(row) = self.0.platform.db.one(newer).await? {
            self.0.adopt(Edition::parse(row)?);
        }
        Ok(())
    }
}
