//! Connecting, with the session settings that the rest of the code relies on.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use jishi_kernel::{Error, Result, boxed};
use sqlx::mysql::{MySqlConnectOptions, MySqlPoolOptions, MySqlSslMode};
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteSynchronous};
use sqlx::{AssertSqlSafe, ConnectOptions, Connection as _, Executor, Row as _};

use super::database::{Database, Pools};
use super::failure::{classify, mysql_number, retrying};
use super::files::SqliteFiles;
use super::health::DbHealth;
use super::keep_alive::keep_alive;
use super::location::Location;
use super::migrate::Migration;
use super::settings::{DatabaseSettings, PoolSettings};
use super::spider::{SELECT_SPREAD_TABLES, SpreadTables};
use super::sql::Sql;
use super::wal::MAX_LOG_PAGES;
use crate::metrics::Metrics;

const SQLITE_READERS: u32 = 4;
/// As many as a batch reads, so that a connection's thread need not wait for the task that takes them.
const SQLITE_BUFFERED_ROWS: usize = 512;
/// A connection that was used this recently is not pinged before it is used again.
const PING_AFTER_IDLE: Duration = Duration::from_secs(1);
/// After a crowd has gone, this is what lets the pool shrink.
const MAX_CONNECTION_AGE: Duration = Duration::from_secs(30 * 60);

/// READ COMMITTED: a read after a row lock sees the latest commit, and no gaps are locked.
/// A lock wait ends well inside `timeout`, so that it is a clean refusal and can be retried.
/// `wait_timeout` frees the locks of an instance that froze or lost power in mid-transaction.
/// They are sent one by one, because ProxySQL cannot track a `SET` among several statements.
fn mysql_session(timeout: Duration) -> [String; 2] {
    let variables = format!(
        "SET SESSION innodb_lock_wait_timeout = {}, wait_timeout = 15, autocommit = 1, \
         sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION'",
        lock_wait(timeout).as_secs()
    );
    ["SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED".to_owned(), variables]
}

fn lock_wait(timeout: Duration) -> Duration {
    (timeout * 2 / 5).max(Duration::from_secs(1))
}

#[boxed]
impl Database {
    pub async fn open(settings: &DatabaseSettings) -> Result<Self> {
        Self::open_measured(settings, &Metrics::default()).await
    }

    pub(crate) async fn open_measured(settings: &DatabaseSettings, metrics: &Metrics) -> Result<Self> {
        let health = DbHealth::new(&settings.pool, metrics);
        match &settings.location {
            Location::Embedded(folder) => open_sqlite(folder, Arc::new(health)).await,
            Location::MySql(options) => {
                open_mysql(options, &settings.pool, health, "--database-url (JISHI_DATABASE_URL)").await
            }
        }
    }

    /// Another system's MySQL database.
    pub async fn open_foreign(url: &str, password: Option<&str>) -> Result<Self> {
        let Ok(Location::MySql(options)) = Location::parse_mysql(url) else {
            return Err(crate::errors::not_a_mysql_url());
        };
        let options = match password {
            Some(password) => options.password(password),
            None => *options,
        };
        let health = DbHealth::new(&PoolSettings::SMALL, &Metrics::default());
        open_mysql(&options, &PoolSettings::SMALL, health, "the source's URL (or JISHI_SOURCE_PASSWORD)")
            .await
    }

    /// For commands that only read: `None` if Jishi has stored nothing there, and then nothing is created.
    pub async fn open_existing(
        settings: &DatabaseSettings,
        migrations: &[Migration],
    ) -> Result<Option<Self>> {
        let Some(db) = Self::open_of_any_release(settings).await? else { return Ok(None) };
        db.require_migrated(migrations).await.map(|()| Some(db))
    }

    /// Like [`Self::open_existing`], whichever migrations it has.
    pub async fn open_of_any_release(settings: &DatabaseSettings) -> Result<Option<Self>> {
        let find_history_table = match &settings.location {
            Location::Embedded(folder) if !folder.join(Location::SQLITE_FILE).exists() => return Ok(None),
            Location::Embedded(_) => "SELECT 1 FROM sqlite_schema WHERE name = 'platform_migration'",
            Location::MySql(_) => {
                "SELECT 1 FROM information_schema.tables \
                 WHERE table_schema = DATABASE() AND table_name = 'platform_migration'"
            }
        };
        let db = Self::open(settings).await?;
        Ok(db.one::<i64>(Sql::new(find_history_table)).await?.map(|_| db))
    }
}

async fn open_sqlite(folder: &Path, health: Arc<DbHealth>) -> Result<Database> {
    let path = folder.join(Location::SQLITE_FILE);
    let unusable = |cause: &dyn std::fmt::Display| {
        Error::Unavailable(format!(
            "cannot open {}: {cause}. Point --data-dir (JISHI_DATA_DIR) at a folder that Jishi may write to",
            path.display()
        ))
    };
    create_private_folder(folder).map_err(|error| unusable(&error))?;
    let options = SqliteConnectOptions::new()
        .filename(&path)
        .create_if_missing(true)
        .journal_mode(SqliteJournalMode::Wal)
        .synchronous(SqliteSynchronous::Full)
        // So that what is erased does not stay in the file's free pages.
        .pragma("secure_delete", "ON")
        .row_buffer_size(SQLITE_BUFFERED_ROWS)
        .busy_timeout(lock_wait(health.timeout))
        .disable_statement_logging();
    let pool = |size| {
        SqlitePoolOptions::new()
            .max_connections(size)
            .acquire_timeout(health.timeout)
            .test_before_acquire(false)
    };
    let files = health.sqlite_files.get_or_init(|| Arc::new(SqliteFiles::new(&path)));
    let writer_pool = || {
        let files = files.clone();
        pool(1).after_connect(move |connection, _| {
            let files = files.clone();
            Box::pin(async move {
                // The first read opens the write-ahead log.
                connection.execute("SELECT 1 FROM sqlite_schema LIMIT 1").await?;
                Ok(files.remember()?)
            })
        })
    };
    // The switch to WAL does not wait for its lock, so one of two starting processes may have to try again.
    let writer = retrying(|| async {
        writer_pool().connect_with(for_writer(options.clone())).await.map_err(classify)
    })
    .await
    .map_err(|error| unusable(&error))?;
    let checkpointer = pool(1).connect_lazy_with(options.clone().create_if_missing(false));
    let readers = pool(SQLITE_READERS).connect_lazy_with(options.read_only(true));
    let description = format!("SQLite at {}", path.display()).into();
    Ok(Database::new(Pools::Sqlite { readers, writer, checkpointer }, description, health))
}

fn for_writer(options: SqliteConnectOptions) -> SqliteConnectOptions {
    options
        // A commit writes each changed page whole, and an order changes one row of several pages. It applies to a new file.
        .page_size(2048)
        // 32 MB, since a batch touches hundreds of index pages, and the next touches many of them again.
        .pragma("cache_size", "-32768")
        .pragma("wal_autocheckpoint", MAX_LOG_PAGES.to_string())
        // An `INSERT` of several rows with their ids keeps a copy of each page that it changes, by default in a file.
        .pragma("temp_store", "MEMORY")
}

/// The database holds personal data and the key that signs tokens.
fn create_private_folder(folder: &Path) -> std::io::Result<()> {
    let mut builder = std::fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

async fn open_mysql(
    options: &MySqlConnectOptions,
    settings: &PoolSettings,
    mut health: DbHealth,
    setting: &str,
) -> Result<Database> {
    let options = options.clone().charset("utf8mb4").disable_statement_logging();
    // The driver would set these with a subquery, which ProxySQL cannot track. `mysql_session` sets the mode.
    let options = options.pipes_as_concat(false).no_engine_substitution(false);
    let name = options.get_database().unwrap_or_default();
    let place = format!("{}:{}/{name}", options.get_host(), options.get_port());
    // One direct connection first: the pool would hide the cause behind its timeout.
    let inspect = async {
        let mut connection = options.connect().await?;
        // Not prepared, since the server may have no room for one more statement.
        let version: String = connection.fetch_one("SELECT VERSION()").await?.try_get(0)?;
        if version.contains("MariaDB") {
            let tables = connection.fetch_all(SELECT_SPREAD_TABLES).await?;
            health.spread_tables =
                SpreadTables(tables.iter().map(|row| row.try_get(0)).collect::<sqlx::Result<_>>()?);
        }
        connection.close().await.map(|()| version)
    };
    let timed_out = || Err(sqlx::Error::Io(std::io::ErrorKind::TimedOut.into()));
    let version = tokio::time::timeout(settings.timeout, inspect)
        .await
        .unwrap_or_else(|_| timed_out())
        .map_err(|error| {
            let is_about_tls =
                matches!(error, sqlx::Error::Tls(_)) || error.to_string().contains("certificate");
            let advice = match mysql_number(&error) {
                Some(3159) => "Add ?ssl-mode=verify_identity".to_owned(),
                None if is_about_tls => "Check the server's certificate, and ssl-mode and ssl-ca".to_owned(),
                Some(1049) => {
                    format!("Run CREATE DATABASE `{name}` CHARACTER SET utf8mb4, or correct the name")
                }
                // MariaDB 10.11 refuses a connection without TLS as it does a wrong password.
                Some(1045) if matches!(options.get_ssl_mode(), MySqlSslMode::Disabled) => {
                    "Check whether the server requires TLS (ssl-mode), and the user and password".to_owned()
                }
                Some(1044 | 1045 | 1698) => "Check the user's rights, and the user and password".to_owned(),
                _ => "Check that the server runs, and the host and port".to_owned(),
            };
            Error::Unavailable(format!("cannot connect to MySQL at {place}: {error}. {advice} in {setting}"))
        })?;
    let description = match version.split_once("-MariaDB") {
        Some((number, _)) => format!("MariaDB {number} at {place}"),
        None => format!("MySQL {version} at {place}"),
    };
    let session = mysql_session(settings.timeout);
    let pool = MySqlPoolOptions::new()
        .min_connections(settings.min_connections.min(settings.max_connections))
        .max_connections(settings.max_connections)
        // With either of these, the pool would open its minimum only after it has closed a connection.
        .idle_timeout(None)
        .max_lifetime(None)
        .after_release(|_, meta| Box::pin(async move { Ok(meta.age < MAX_CONNECTION_AGE) }))
        .acquire_timeout(settings.timeout)
        .test_before_acquire(false)
        .before_acquire(|connection, meta| {
            Box::pin(async move {
                if meta.idle_for > PING_AFTER_IDLE {
                    connection.ping().await?;
                }
                Ok(true)
            })
        })
        .after_connect(move |connection, _| {
            let session = session.clone();
            Box::pin(async move {
                for statement in session {
                    connection.execute(AssertSqlSafe(statement)).await?;
                }
                Ok(())
            })
        })
        .connect_lazy_with(options);
    health.keep_alive = Some(keep_alive(pool.clone()));
    Ok(Database::new(Pools::MySql(pool), description.into(), Arc::new(health)))
}
