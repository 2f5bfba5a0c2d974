//! Versioned migrations, safe when instances start together or one is killed half-way.
//!
//! SQLite runs them in one transaction. MySQL commits each DDL statement on its own, so there a named lock
//! keeps other instances out, and the history table counts the statements begun. The next start repeats the last of
//! them, and only that one may find its work already done.

use std::time::{Duration, Instant};

use jishi_kernel::{Clock, Error, Result, boxed};
use sha2::{Digest, Sha256};
use sqlx::{Connection as _, Executor, SqliteConnection};

use super::connection::Connection;
use super::database::{Database, Pools};
use super::failure::mysql_number;
use super::sql::Sql;

/// How long to wait for another instance's migration.
const MIGRATION_LOCK_TIMEOUT: Duration = Duration::from_secs(3600);
/// Creates the table that records which migrations are applied.
const HISTORY_TABLE: Migration = crate::migration!("0000_migrations");
/// In the history table while a restore is under way.
const RESTORE: &str = "restore";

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

#[boxed]
impl Migration {
    /// The tables that `migrations` leave behind, without the history table. They are read from the catalogue of a
    /// scratch database, because a live one may also hold another program's tables.
    pub async fn tables_after(migrations: &[Self]) -> Result<Vec<String>> {
        let mut scratch = SqliteConnection::connect("sqlite::memory:").await.map_err(Error::internal)?;
        for migration in std::iter::once(&HISTORY_TABLE).chain(migrations) {
            scratch.execute(migration.sqlite).await.map_err(Error::internal)?;
        }
        let select = "SELECT name FROM pragma_table_list WHERE schema = 'main' AND type = 'table' \
            AND name NOT GLOB 'sqlite_*' AND name <> 'platform_migration' ORDER BY name";
        sqlx::query_scalar(select).fetch_all(&mut scratch).await.map_err(Error::internal)
    }

    fn script(&self, connection: &Connection) -> &'static str {
        if connection.is_sqlite() { self.sqlite } else { self.mysql }
    }

    /// `begun` statements were begun by an earlier start.
    async fn run(&self, connection: &mut Connection, begun: i64, clock: &Clock) -> Result<()> {
        let record = |begun: i64| {
            let sql =
                Sql::new("UPDATE platform_migration SET statements_begun = ?, updated_at = ? WHERE name = ?");
            sql.bind(begun).bind(clock.now()).bind(self.name)
        };
        let statements = self.script(connection).split(";\n").filter(|text| !text.trim().is_empty());
        for (number, statement) in (1..).zip(statements).filter(|(number, _)| *number >= begun) {
            connection.execute(&record(number)).await?;
            match connection.command_untimed(statement).await {
                Ok(()) => {}
                Err(error) if number == begun && was_done_before(statement, &error) => {}
                Err(error) => {
                    // The server refused it, so it did not run. If the connection broke instead, this fails too.
                    // A statement that an earlier start began may have run then, so it stays recorded.
                    if number > begun {
                        let _ = connection.execute(&record(number - 1)).await;
                    }
                    return Err(self.failure(&error));
                }
            }
        }
        Ok(())
    }

    fn failure(&self, error: &sqlx::Error) -> Error {
        let name = self.name;
        Error::Unavailable(format!(
            "migration {name} failed: {error}. Remove the cause and start again; it will resume"
        ))
    }
}

fn was_done_before(statement: &str, error: &sqlx::Error) -> bool {
    match mysql_number(error) {
        // The table, column or index exists.
        Some(1050 | 1060 | 1061) => true,
        // The row exists. For a new unique key, the same number means that old rows break it.
        Some(1062) => statement.contains("INSERT INTO"),
        // The column or index is gone.
        Some(1091) => statement.contains("DROP "),
        // The table no longer has its old name.
        Some(1146) => statement.contains("RENAME TABLE"),
        _ => false,
    }
}

#[boxed]
impl Database {
    /// Applies those of `migrations` that the database lacks. It may also have those of a later release.
    pub async fn migrate(&self, migrations: &[Migration], clock: &Clock) -> Result<()> {
        self.check_requirements(migrations).await?;
        let started = Instant::now();
        let mut has_logged = false;
        loop {
            match self.migrate_if_free(migrations, clock).await {
                Err(Error::Contended(_)) if started.elapsed() < MIGRATION_LOCK_TIMEOUT => {
                    if !std::mem::replace(&mut has_logged, true) {
                        tracing::info!("waiting for another instance, which holds the migration lock");
                    }
                }
                outcome => return outcome,
            }
        }
    }

    /// Those that were begun, and whether each is finished.
    pub async fn applied_migrations(&self) -> Result<Vec<(String, bool)>> {
        let applied: Vec<(String, bool)> =
            self.all(Sql::new("SELECT name, is_finished FROM platform_migration")).await?;
        if applied.iter().any(|(name, _)| name == RESTORE) { Err(half_restored()) } else { Ok(applied) }
    }

    /// Keeps every command out of the database until [`Self::end_restore`], so that none serves a part of the data.
    pub async fn begin_restore(&self, clock: &Clock) -> Result<()> {
        self.execute(begin(RESTORE, "", clock)).await.map(drop)
    }

    pub async fn end_restore(&self) -> Result<()> {
        self.execute(Sql::new("DELETE FROM platform_migration WHERE name = ?").bind(RESTORE)).await.map(drop)
    }

    pub(super) async fn require_migrated(&self, migrations: &[Migration]) -> Result<()> {
        let applied = self.applied_migrations().await?;
        match migrations.iter().find(|migration| !applied.contains(&(migration.name.into(), true))) {
            None => Ok(()),
            Some(Migration { name, .. }) => Err(Error::Unavailable(format!(
                "the database lacks migration {name}, and this command changes nothing; run `jishi serve` once first"
            ))),
        }
    }

    async fn migrate_if_free(&self, migrations: &[Migration], clock: &Clock) -> Result<()> {
        if let Pools::Sqlite { .. } = self.pools {
            // A migration may sort or rewrite a table that is larger than the memory.
            self.writer().await?.command("PRAGMA temp_store = FILE").await?;
            let mut transaction = self.begin().await?;
            apply(transaction.connection(), migrations, clock).await?;
            transaction.commit().await?;
            return self.writer().await?.command("PRAGMA temp_store = MEMORY").await;
        }
        let mut connection = self.writer().await?;
        // The lock is the session's: closing the connection releases it, as a crash would.
        connection.discard();
        connection.command(self.lift_statement_limit()).await?;
        let lock = Sql::new("SELECT GET_LOCK(LEFT(CONCAT('jishi.migrate.', DATABASE()), 64), 2)");
        if connection.all::<i64>(&lock).await? != [1] {
            return Err(Error::Contended("another instance is migrating".into()));
        }
        apply(&mut connection, migrations, clock).await
    }
}

fn half_restored() -> Error {
    Error::Unavailable(
        "a restore into this database has not finished; if it was cut short, restore into a new, empty one"
            .into(),
    )
}

fn begin(name: &str, checksum: &str, clock: &Clock) -> Sql {
    let insert = Sql::new(
        "INSERT INTO platform_migration (name, checksum, statements_begun, is_finished, created_at, updated_at) \
         VALUES (?, ?, 0, 0, ?, ?)",
    );
    insert.bind(name).bind(checksum).bind(clock.now()).bind(clock.now())
}

async fn apply(connection: &mut Connection, migrations: &[Migration], clock: &Clock) -> Result<()> {
    // Only if it is missing, so that a start with nothing to migrate needs no right to create tables.
    if connection.command_untimed("SELECT 1 FROM platform_migration LIMIT 1").await.is_err() {
        connection
            .command_untimed(HISTORY_TABLE.script(connection))
            .await
            .map_err(|error| HISTORY_TABLE.failure(&error))?;
    }
    let restore = Sql::new("SELECT 1 FROM platform_migration WHERE name = ?").bind(RESTORE);
    if !connection.all::<i64>(&restore).await?.is_empty() {
        return Err(half_restored());
    }
    for migration in migrations {
        let name = migration.name;
        let checksum = hex::encode(Sha256::digest(migration.script(connection)));
        let find =
            Sql::new("SELECT checksum, statements_begun, is_finished FROM platform_migration WHERE name = ?");
        match connection.all::<(String, i64, bool)>(&find.bind(name)).await?.pop() {
            Some((stored, ..)) if stored != checksum => {
                return Err(Error::Unavailable(format!(
                    "migration {name} in this build differs from the one that made the database; \
                     use a released build, or an empty database"
                )));
            }
            Some((.., true)) => continue,
            Some((_, begun, false)) => migration.run(connection, begun, clock).await?,
            None => {
                connection.execute(&begin(name, &checksum, clock)).await?;
                migration.run(connection, 0, clock).await?;
            }
        }
        let finish = Sql::new("UPDATE platform_migration SET is_finished = 1, updated_at = ? WHERE name = ?");
        connection.execute(&finish.bind(clock.now()).bind(name)).await?;
        tracing::debug!(name, "applied a migration");
    }
    Ok(())
}
