//! How a command reaches the database, with none of a server's background work.

use jishi_kernel::{Clock, Result, boxed};

use crate::db::Database;
use crate::settings::Settings;
use crate::{Platform, errors};

#[boxed]
impl Settings {
    /// Runs a command's work on the migrated database.
    pub async fn with_platform<T>(&self, work: impl AsyncFnOnce(&Platform) -> Result<T>) -> Result<T> {
        let platform = Platform::open(self.clone(), Clock::default()).await?;
        let outcome = work(&platform).await;
        platform.close().await;
        outcome
    }

    /// For a command that does not write.
    pub async fn open_existing(&self) -> Result<Option<Database>> {
        Database::open_existing(&self.database, self.migrations).await
    }

    /// Fails if nothing is stored. A mistyped location would otherwise give a misleading answer.
    pub async fn require_existing(&self) -> Result<Database> {
        self.open_existing().await?.ok_or_else(errors::nothing_stored)
    }

    /// Like [`Self::require_existing`], for a command that also takes a database of an earlier release.
    pub async fn require_any_release(&self) -> Result<Database> {
        Database::open_of_any_release(&self.database).await?.ok_or_else(errors::nothing_stored)
    }
}
