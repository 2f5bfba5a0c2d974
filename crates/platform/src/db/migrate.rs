//! Versioned migrations, safe when instances start together or one is killed half-way.
//!
//! SQLite runs them in one transaction. MySQL commits each DDL statement on its own, so there a named lock
//! keeps other instances out, and a migration that was begun but not finished is run again, passing over
//! what it finds done. That works because migrations only add.

use std::time::{Duration, Instant};

use jishi_kernel::{Clock, Error, Result};
use sha2::{Digest, Sha256};

use super::connection::Connection;
use super::failure::mysql_number;
use super::{Database, Pools, Sql};

/// How long to wait for another instance's migration.
const PATIENCE: Duration = Duration::from_secs(3600);
/// Table exists, column exists, index exists, row exists.
const MYSQL_ALREADY_DONE: [u16; 4] = [1050, 1060, 1061, 1062];
const LEDGER: Migration = crate::migration!("0000_migrations");

#[derive(Clone, Copy, Debug)]
pub struct Migration {
    pub name: &'static str,
    pub sqlite: &'static str,
    pub mysql: &'static str,
}

/// Embeds `migrations/NAME.sqlite.sql` and `migrations/NAME.mysql.sql` of the calling crate.
/// A statement ends with a semicolon at the end of a line.
#[macro_export]
macro_rules! migration {
    ($name:literal) => {
        $crate::db::Migration {
            name: $name,
            sqlite: include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/migrations/", $name, ".sqlite.sql")),
            mysql: include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/migrations/", $name, ".mysql.sql")),
        }
    };
}

impl Migration {
    fn script(&self, connection: &Connection) -> &'static str {
        match connection {
            Connection::Sqlite(_) => self.sqlite,
            Connection::MySql(_) => self.mysql,
        }
    }

    async fn run(&self, connection: &mut Connection, is_resumed: bool) -> Result<()> {
        for statement in self.script(connection).split(";\n").filter(|text| !text.trim().is_empty()) {
            match connection.command_untimed(statement).await {
                Err(error)
                    if is_resumed
                        && mysql_number(&error).is_some_and(|n| MYSQL_ALREADY_DONE.contains(&n)) => {}
                outcome => outcome.map_err(|error| {
                    Error::Unavailable(format!(
                        "migration {} failed: {error}. Remove the cause and start again; it will resume",
                        self.name
                    ))
                })?,
            }
        }
        Ok(())
    }
}

impl Database {
    /// Applies those of `migrations` that the database lacks. Later ones that it has are no obstacle.
    pub async fn migrate(&self, migrations: &[Migration], clock: &Clock) -> Result<()> {
        let started = Instant::now();
        let mut has_told = false;
        loop {
            match self.migrate_if_free(migrations, clock).await {
                Err(Error::Contended(_)) if started.elapsed() < PATIENCE => {
                    if !std::mem::replace(&mut has_told, true) {
                        tracing::info!("waiting for another instance, which holds the migration lock");
                    }
                }
                outcome => return outcome,
            }
        }
    }

    async fn migrate_if_free(&self, migrations: &[Migration], clock: &Clock) -> Result<()> {
        if let Pools::Sqlite { .. } = self.pools {
            let mut transaction = self.begin().await?;
            apply(transaction.connection(), migrations, clock).await?;
            return transaction.commit().await;
        }
        let mut connection = self.writer().await?;
        // The lock is the session's: closing the connection releases it, as a crash would.
        connection.discard();
        let lock = Sql::new("SELECT GET_LOCK(LEFT(CONCAT('jishi.migrate.', DATABASE()), 64), 2)");
        if connection.all::<i64>(&lock).await? != [1] {
            return Err(Error::Contended("another instance is migrating".into()));
        }
        apply(&mut connection, migrations, clock).await
    }
}

async fn apply(connection: &mut Connection, migrations: &[Migration], clock: &Clock) -> Result<()> {
    LEDGER.run(connection, false).await?;
    for migration in migrations {
        let name = migration.name;
        let digest = Sha256::digest(migration.script(connection));
        let checksum: String = digest.iter().map(|byte| format!("{byte:02x}")).collect();
        let find = Sql::new("SELECT checksum, is_finished FROM platform_migration WHERE name = ?").bind(name);
        match connection.all::<(String, bool)>(&find).await?.pop() {
            Some((stored, _)) if stored != checksum => {
                return Err(Error::Unavailable(format!(
                    "migration {name} in this build differs from the one that made the database; \
                     use a released build, or an empty database"
                )));
            }
            Some((_, true)) => continue,
            Some((_, false)) => migration.run(connection, true).await?,
            None => {
                let begin = Sql::new(
                    "INSERT INTO platform_migration (name, checksum, is_finished, created_at, updated_at) \
                     VALUES (?, ?, 0, ?, ?)",
                );
                connection
                    .execute(&begin.bind(name).bind(checksum).bind(clock.now()).bind(clock.now()))
                    .await?;
                migration.run(connection, false).await?;
            }
        }
        let finish = Sql::new("UPDATE platform_migration SET is_finished = 1, updated_at = ? WHERE name = ?");
        connection.execute(&finish.bind(clock.now()).bind(name)).await?;
        tracing::debug!(name, "applied a migration");
    }
    Ok(())
}
