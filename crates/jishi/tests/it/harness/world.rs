use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use jishi::config::{Config, Sources};
use jishi_kernel::Clock;
use jishi_platform::Platform;
use jishi_platform::db::{Database, FromRow, Location, Sql, Transaction};
use jishi_platform::reconcile::{Discrepancy, Reconciliation};
use tempfile::TempDir;

use super::databases::{self, open, sql};
use super::plans::Statements;
use super::{MySqlServer, RedisGroup, eventually};

pub const ADMIN_TOKEN: &str = "the-admin-token-of-the-test-suite";
pub const JWT_SECRET: &str = "the-jwt-secret-of-the-test-suite-";

#[derive(Clone, Copy, PartialEq)]
pub enum Stack {
    Embedded,
    Standard,
}

/// One test's database, Redis, clock and settings.
pub struct World {
    pub stack: Stack,
    /// Of the instances in this process.
    pub clock: Clock,
    /// A connection that bypasses Jishi's caches and rules.
    pub db: Database,
    pub redis: Option<RedisGroup>,
    /// Set by [`Self::use_own_mysql`].
    mysql: Option<MySqlServer>,
    has_changed_tables: AtomicBool,
    pub(super) statements: Statements,
    pub(super) variables: BTreeMap<String, String>,
    pub(super) folder: TempDir,
}

impl World {
    /// Runs one test. Its database has Jishi's tables already.
    pub fn test(stack: Stack, body: impl AsyncFnOnce(&mut Self)) {
        let runtime =
            tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build().unwrap();
        let used = runtime.block_on(async {
            let url = if stack == Stack::Standard { databases::with_tables().await } else { String::new() };
            let folder = TempDir::new().unwrap();
            if stack == Stack::Embedded {
                databases::copy_sqlite_file(&folder.path().join("data")).await;
            }
            let mut world = Self::on(stack, url.clone(), folder).await;
            body(&mut world).await;
            world.check_rules().await;
            (stack == Stack::Standard && !world.has_changed_tables.load(Ordering::Relaxed)).then_some(url)
        });
        drop(runtime);
        used.into_iter().for_each(databases::give_back);
    }

    /// With no tables yet.
    pub async fn new(stack: Stack) -> Self {
        let url = if stack == Stack::Standard { databases::without_tables().await } else { String::new() };
        Self::on(stack, url, TempDir::new().unwrap()).await
    }

    /// For a test of what happens before there are tables, or of the tables themselves.
    pub async fn drop_tables(&mut self) {
        if self.stack == Stack::Standard {
            self.set("JISHI_DATABASE_URL", &databases::without_tables().await);
        } else {
            self.db.close().await;
            std::fs::remove_dir_all(self.path("data")).unwrap();
        }
        self.follow_database().await;
    }

    /// Does nothing unless this run has shards.
    pub fn spread(&self) {
        if databases::is_spread() {
            databases::spread(self.variable("JISHI_DATABASE_URL"));
        }
    }

    pub fn try_spread(&self) -> std::process::Output {
        databases::try_spread(self.variable("JISHI_DATABASE_URL"))
    }

    async fn on(stack: Stack, url: String, folder: TempDir) -> Self {
        let data_dir = folder.path().join("data");
        let (location, redis) = match stack {
            Stack::Embedded => (Location::Embedded(data_dir.clone()), None),
            Stack::Standard => (Location::parse_mysql(&url).unwrap(), Some(RedisGroup::for_this_run().await)),
        };
        let db = open(location).await;
        let mut world = Self {
            stack,
            clock: Clock::default(),
            db,
            redis,
            mysql: None,
            has_changed_tables: false.into(),
            statements: Statements::default(),
            variables: BTreeMap::new(),
            folder,
        };
        world
            .set("JISHI_DATA_DIR", &data_dir.display().to_string())
            .set("JISHI_DATABASE_URL", &url)
            .set("JISHI_LISTEN", "127.0.0.1:0")
            // On a busy machine its warnings would be in the output of commands.
            .set("JISHI_SLOW_QUERY_MS", "600000")
            .set("JISHI_DATABASE_CONNECTIONS", "16")
            .set("JISHI_DATABASE_MIN_CONNECTIONS", "1");
        world.set("JISHI_ADMIN_TOKEN", ADMIN_TOKEN).set("JISHI_JWT_SECRET", JWT_SECRET);
        world.set("JISHI_REDIS_URL", &world.redis.as_ref().map(RedisGroup::url).unwrap_or_default());
        world
    }

    /// Checks the rules for query plans and Redis keys, which hold after every test.
    async fn check_rules(&self) {
        // A head in front of shards does not know their plans.
        let has_plans = self.db.is_embedded() || !databases::is_spread();
        let mut faults = if has_plans { self.statements.faults(&self.db).await } else { Vec::new() };
        let prefix = self.variables.get("JISHI_REDIS_PREFIX").map_or("jishi", String::as_str);
        for node in self.redis.iter().flat_map(|group| &group.nodes) {
            faults.extend(node.keys_that_break_a_rule(prefix).await);
        }
        assert!(faults.is_empty(), "{}", faults.join("\n"));
    }

    pub fn use_redis(&mut self, redis: RedisGroup) {
        self.set("JISHI_REDIS_URL", &redis.url());
        self.redis = Some(redis);
    }

    pub async fn use_own_mysql(&mut self) {
        self.use_mysql(MySqlServer::start(&[]).await).await;
    }

    pub async fn use_mysql(&mut self, mysql: MySqlServer) {
        self.set("JISHI_DATABASE_URL", &mysql.url());
        self.mysql = Some(mysql);
        self.follow_database().await;
    }

    pub fn mysql(&mut self) -> &mut MySqlServer {
        self.mysql.as_mut().expect("the test has no MySQL of its own")
    }

    /// Points [`Self::db`] at where the settings now say that the database is.
    pub async fn follow_database(&mut self) {
        self.db = open(self.config().app.platform.database.location).await;
    }

    pub fn path(&self, name: &str) -> String {
        self.folder.path().join(name).display().to_string()
    }

    /// For whatever is started from now on. An empty value unsets.
    pub fn set(&mut self, variable: &str, value: &str) -> &mut Self {
        self.variables.insert(variable.to_owned(), value.to_owned());
        self
    }

    pub fn variable(&self, name: &str) -> &str {
        &self.variables[name]
    }

    pub fn config(&self) -> Config {
        let no_flags = clap::Command::new("jishi").args(Sources::flags()).get_matches_from(["jishi"]);
        Config::read(&Sources::gather(&no_flags, self.variables.clone().into_iter()).unwrap()).unwrap()
    }

    /// The platform alone, with none of a server's background work.
    pub async fn platform(&self) -> Platform {
        Platform::open(self.config().app.platform, self.clock.clone()).await.unwrap()
    }

    /// Until the transaction is dropped no event gets a number, so none is followed.
    pub async fn hold_up_the_outbox(&self) -> Transaction {
        let mut lock = self.db.begin().await.unwrap();
        let counter = "SELECT current_value FROM platform_counter WHERE name = 'last_event'";
        lock.all::<i64>(Sql::new(counter).for_update()).await.unwrap();
        lock
    }

    /// The differences that `jishi reconcile` would report.
    pub async fn drifts(&self) -> Vec<String> {
        let (sender, found) = std::sync::mpsc::channel();
        let mut run =
            Reconciliation::with_listener(None, move |Discrepancy { check, subject, detail }, _| {
                sender.send(format!("{} {subject}: {detail}", check.name)).unwrap();
            });
        self.config().app.reconcile(&mut run).await.unwrap();
        found.try_iter().collect()
    }

    pub fn advance(&self, by: Duration) {
        self.clock.shift(by.try_into().unwrap());
    }

    /// Like [`Self::advance`], and then waits until every job that has fallen due has run.
    pub async fn pass(&self, time: Duration) {
        let is_idle = async || {
            let due =
                Sql::new("SELECT COUNT(*) FROM platform_job WHERE due_at <= ? OR lease_owner IS NOT NULL");
            self.db.one(due.bind(self.clock.now())).await.unwrap() == Some(0_i64)
        };
        eventually(true, is_idle).await;
        self.advance(time);
        eventually(true, is_idle).await;
    }

    /// To the next time that it is this hour in `time_zone`.
    pub fn advance_to_hour(&self, hour: i8) {
        let now = self.clock.now();
        let then = now.next_at_hour(hour, &self.config().app.points.time_zone);
        self.advance(Duration::from_millis((then.as_millis() - now.as_millis()) as u64));
    }

    pub fn redis(&mut self) -> &mut RedisGroup {
        self.redis.as_mut().expect("only the standard stack has Redis")
    }

    /// How many files the folder of uploads holds.
    pub fn media_files(&self) -> usize {
        fn count(path: PathBuf) -> usize {
            let within = |entries: std::fs::ReadDir| entries.flatten().map(|entry| count(entry.path())).sum();
            path.read_dir().map_or(usize::from(path.is_file()), within)
        }
        count(self.folder.path().join("data/media"))
    }

    pub fn file(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.folder.path().join(name);
        std::fs::write(&path, content).unwrap();
        path
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.folder.path().join(name)).unwrap()
    }

    pub async fn query<T: FromRow>(&self, text: impl Into<String>) -> Vec<T> {
        self.db.all(sql(text)).await.unwrap()
    }

    /// Every value in every table, as text.
    pub async fn dump(&self) -> String {
        let columns: Vec<(String, String)> = self
            .query(match self.stack {
                Stack::Embedded => "SELECT t.name, c.name FROM sqlite_schema AS t, pragma_table_info(t.name) AS c WHERE t.type = 'table'",
                Stack::Standard => "SELECT table_name, column_name FROM information_schema.columns WHERE table_schema = DATABASE()",
            })
            .await;
        let mut dump = String::new();
        for (table, column) in columns {
            let values = self.query::<String>(format!(
                "SELECT CAST({column} AS CHAR) FROM {table} WHERE {column} IS NOT NULL"
            ));
            dump += &format!("{table}.{column}: {}\n", values.await.join(" "));
        }
        dump
    }

    /// Adds `count` orders of other members, with this status and bypassing Jishi.
    pub async fn copy_first_order(&self, count: i64, status: i64) {
        let first = self.query::<i64>("SELECT MIN(id) FROM sales_order").await[0];
        let numbers: Vec<_> = (1..=count).map(|number| format!("SELECT {number} AS n")).collect();
        for numbers in numbers.chunks(400) {
            self.execute(format!(
                "INSERT INTO sales_order (id, sale_id, sale_version, member_id, status, price_cents, pay_by, due_at, created_at, updated_at) \
                 SELECT id + n, sale_id, sale_version, member_id + n, {status}, price_cents, pay_by, due_at, created_at, updated_at \
                 FROM sales_order, ({}) AS numbers WHERE id = {first}",
                numbers.join(" UNION ALL ")
            ))
            .await;
        }
    }

    pub async fn count(&self, table_and_condition: &str) -> i64 {
        self.query(format!("SELECT COUNT(*) FROM {table_and_condition}")).await[0]
    }

    /// How many events of this type the outbox holds, with or without a number.
    pub async fn count_events(&self, event_type: &str) -> i64 {
        let rows = self.query::<String>("SELECT event_lines FROM platform_outbox").await;
        let lines = rows.iter().flat_map(|row| row.lines());
        lines.filter(|line| line.split(' ').nth(2) == Some(event_type)).count() as i64
    }

    /// The statement that stores one event with the id 1, bypassing Jishi.
    pub fn insert_event(&self, event_type: &str, subject: &str, data_json: &str) -> Sql {
        let now = self.clock.now();
        Sql::new("INSERT INTO platform_outbox (id, event_count, event_lines, created_at) VALUES (1, 1, ?, ?)")
            .bind(format!("1 {} {event_type} {subject} {data_json}", now.as_millis()))
            .bind(now)
    }

    pub async fn execute(&self, text: impl Into<String>) {
        let text = text.into();
        if ["ALTER", "CREATE", "DROP", "RENAME"].iter().any(|verb| text.starts_with(verb)) {
            self.has_changed_tables.store(true, Ordering::Relaxed);
        }
        self.db.execute(sql(text)).await.unwrap();
    }
}
