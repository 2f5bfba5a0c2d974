//! A database for each test. Making the tables costs more than most tests do, so SQLite's file is copied, and MySQL's
//! tables are emptied and used again.

use std::path::Path;
use std::process::{Command, Output};

use jishi_app::migrations;
use jishi_kernel::Clock;
use jishi_platform::db::{Database, DatabaseSettings, Location, Migration, PoolSettings, Sql};
use parking_lot::Mutex;
use tempfile::TempDir;
use tokio::sync::OnceCell;

use super::eventually;

const COUNTERS: &str = "'last_event', 'last_pruned_event', 'cache_generation', 'redis_run', 'cache_checkpoint', 'last_revocation'";

static SPARE: Mutex<Vec<String>> = Mutex::new(Vec::new());
static TABLES: OnceCell<Vec<String>> = OnceCell::const_new();
static SQLITE_FILE: OnceCell<Vec<u8>> = OnceCell::const_new();

pub(super) fn sql(text: impl Into<String>) -> Sql {
    Sql::new(text.into().leak())
}

pub async fn open(location: Location) -> Database {
    Database::open(&DatabaseSettings { location, pool: PoolSettings::SMALL }).await.unwrap()
}

async fn connect(url: &str) -> Database {
    open(Location::parse_mysql(url).unwrap()).await
}

/// The server is private to this run, and is thrown away with its databases.
fn url_of(name: &str) -> String {
    format!("{}/{name}", std::env::var("TEST_MYSQL_URL").expect("scripts/test sets TEST_MYSQL_URL"))
}

pub(super) fn is_spread() -> bool {
    std::env::var_os("TEST_SPIDER").is_some()
}

/// Puts a file into `folder` that is as the migrations leave it.
pub(super) async fn copy_sqlite_file(folder: &Path) {
    let migrate = async || {
        let folder = TempDir::new().unwrap();
        let db = open(Location::Embedded(folder.path().into())).await;
        db.migrate(migrations(), &Clock::default()).await.unwrap();
        db.close().await;
        std::fs::read(folder.path().join(Location::SQLITE_FILE)).unwrap()
    };
    std::fs::create_dir(folder).unwrap();
    std::fs::write(folder.join(Location::SQLITE_FILE), SQLITE_FILE.get_or_init(migrate).await).unwrap();
}

/// Returns its URL.
pub(super) async fn without_tables() -> String {
    let name = format!("test_{}", rand::random::<u64>());
    let admin = connect(&url_of("mysql")).await;
    admin.execute(sql(format!("CREATE DATABASE {name}"))).await.unwrap();
    admin.close().await;
    url_of(&name)
}

/// As the migrations leave it, and with the member tables on the shards if there are any.
pub(super) async fn with_tables() -> String {
    let spare = SPARE.lock().pop();
    if let Some(url) = spare {
        empty(&url).await;
        return url;
    }
    let url = without_tables().await;
    let db = connect(&url).await;
    db.migrate(migrations(), &Clock::default()).await.unwrap();
    db.close().await;
    if is_spread() {
        spread(&url);
    }
    url
}

/// Call it once nothing of the test runs any more.
pub(super) fn give_back(url: String) {
    SPARE.lock().push(url);
}

async fn empty(url: &str) {
    // What a killed client had sent may still be running.
    let name = url.rsplit('/').next().unwrap();
    let admin = connect(&url_of("mysql")).await;
    let users = sql(format!("SELECT COUNT(*) FROM information_schema.processlist WHERE db = '{name}'"));
    eventually(Some(0_i64), async || admin.one(users.clone()).await.unwrap()).await;
    admin.close().await;
    let db = connect(url).await;
    for table in TABLES.get_or_try_init(|| Migration::tables_after(migrations())).await.unwrap() {
        let rows =
            if table == "platform_counter" { format!("name NOT IN ({COUNTERS})") } else { "TRUE".into() };
        db.execute(sql(format!("DELETE FROM {table} WHERE {rows}"))).await.unwrap();
    }
    db.execute(sql("UPDATE platform_counter SET current_value = 0, updated_at = '1970-01-01'"))
        .await
        .unwrap();
    db.close().await;
}

pub(super) fn spread(url: &str) {
    let output = try_spread(url);
    assert!(output.status.success(), "{output:?}");
}

pub(super) fn try_spread(url: &str) -> Output {
    let url = url::Url::parse(url).unwrap();
    let mut spread = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../../deploy/spider/spread"));
    spread.args([&url.path()[1..], "east,west", "--no-defaults", "--host=127.0.0.1", "--user=root"]);
    spread.arg(format!("--port={}", url.port().unwrap())).output().unwrap()
}
