//! What Jishi needs of MySQL, checked at the start. docs/requirements.md lists the same.

use std::collections::HashMap;

use jishi_kernel::{Error, Result};

use super::database::{Database, Pools};
use super::failure::{is_read_only, mysql_number};
use super::migrate::Migration;
use super::sql::Sql;

/// Each privilege, with a statement that needs it and changes nothing. Trying is exact, where `SHOW GRANTS` would
/// have to be read with its roles and wildcards.
const TO_SERVE: &[(&str, &str)] = &[
    ("SELECT", "SELECT 1 FROM platform_migration WHERE 1 = 0"),
    ("INSERT", "INSERT INTO platform_migration (name) SELECT '' FROM DUAL WHERE 1 = 0"),
    ("UPDATE", "UPDATE platform_migration SET is_finished = 1 WHERE 1 = 0"),
    ("DELETE", "DELETE FROM platform_migration WHERE 1 = 0"),
];
/// These fail in any case, but for another reason once the privilege is there.
const TO_MIGRATE: &[(&str, &str)] = &[
    ("CREATE", "CREATE TABLE platform_absent (twice INT, twice INT)"),
    ("ALTER", "ALTER TABLE platform_absent ADD COLUMN absent INT"),
    ("INDEX", "CREATE INDEX idx_absent ON platform_absent (absent)"),
    ("DROP", "DROP TABLE platform_absent"),
];
const ACCESS_DENIED: u16 = 1142;
const MIN_PACKET_BYTES: i64 = 16 << 20;
/// The size of the driver's cache.
const STATEMENTS_PER_CONNECTION: i64 = 100;

struct Variables(HashMap<String, String>);

impl Variables {
    async fn read(db: &Database) -> Result<Self> {
        let show = Sql::new(
            "SHOW VARIABLES WHERE Variable_name IN ('log_bin', 'binlog_format', 'sync_binlog', \
             'innodb_flush_log_at_trx_commit', 'max_allowed_packet', 'max_prepared_stmt_count')",
        );
        Ok(Self(db.all::<(String, String)>(show).await?.into_iter().collect()))
    }

    fn is(&self, name: &str, value: &str) -> bool {
        self.0.get(name).is_some_and(|found| found == value)
    }

    /// `None` on an engine that lacks the variable.
    fn number(&self, name: &str) -> Option<i64> {
        self.0.get(name)?.parse().ok()
    }
}

impl Database {
    /// Fails with all that is missing, and the remedy for each.
    pub(super) async fn check_requirements(&self, migrations: &[Migration]) -> Result<()> {
        if self.is_embedded() {
            return Ok(());
        }
        let mut problems = self.access_problems(migrations).await?;
        let variables = Variables::read(self).await?;
        if variables.is("log_bin", "ON") && variables.is("binlog_format", "STATEMENT") {
            problems
                .push("InnoDB cannot log statements under READ COMMITTED; set binlog_format = ROW".into());
        }
        if !self.health.spread_tables.0.is_empty() {
            problems.extend(self.shard_problems(&variables).await?);
        }
        if problems.is_empty() {
            return Ok(());
        }
        Err(Error::Unavailable(format!("cannot use {}: {}", self.description, problems.join(". Also, "))))
    }

    /// What a commit on shards needs in order to be atomic.
    async fn shard_problems(&self, variables: &Variables) -> Result<Vec<String>> {
        let find_procedure = Sql::new(
            "SELECT 1 FROM information_schema.routines \
             WHERE routine_schema = DATABASE() AND routine_name = 'spider_begin'",
        );
        let mut problems = Vec::new();
        if self.one::<i64>(find_procedure).await?.is_none() {
            problems.push(
                "it has shards, so run deploy/spider/recovery.sql in it, and grant Jishi's user EXECUTE"
                    .into(),
            );
        }
        if !variables.is("log_bin", "ON") {
            problems.push(
                "a crash could undo the head's part of a commit on shards; turn on log_bin, as deploy/spider/head.cnf does"
                    .into(),
            );
        }
        Ok(problems)
    }

    async fn access_problems(&self, migrations: &[Migration]) -> Result<Vec<String>> {
        let is_migrated = self.require_migrated(migrations).await.is_ok();
        let probes = TO_SERVE.iter().chain(if is_migrated { &[] } else { TO_MIGRATE });
        let mut connection = self.writer().await?;
        let mut missing = Vec::new();
        let mut read_only = None;
        for (privilege, statement) in probes {
            match tokio::time::timeout(self.timeout(), connection.command_untimed(statement)).await {
                Ok(Err(error)) if mysql_number(&error) == Some(ACCESS_DENIED) => missing.push(*privilege),
                Ok(Err(error)) if is_read_only(&error) => read_only = Some(error),
                Ok(_) => {}
                Err(_) => return Err(Error::Unavailable("the database did not answer in time".into())),
            }
        }
        let mut problems = Vec::new();
        if let Some(error) = read_only {
            problems.push(format!(
                "it is read-only ({error}); point --database-url (JISHI_DATABASE_URL) at the primary, \
                 or set read_only = OFF"
            ));
        }
        let session =
            connection.all::<(String, String)>(&Sql::new("SELECT DATABASE(), CURRENT_USER()")).await?;
        if let Some((database, account)) = session.first().filter(|_| !missing.is_empty()) {
            let (user, host) = account.rsplit_once('@').unwrap_or((account, "%"));
            let privileges = missing.join(", ");
            problems.push(format!(
                "the user lacks privileges; run GRANT {privileges} ON `{database}`.* TO '{user}'@'{host}'"
            ));
        }
        Ok(problems)
    }

    /// Warns of settings that work until there is a crash, a long post or a busy hour.
    pub(super) async fn warn_of_risky_settings(self) {
        let Pools::MySql(pool) = &self.pools else { return };
        let variables = match Variables::read(&self).await {
            Ok(variables) => variables,
            Err(error) => return tracing::warn!(%error, "MySQL's settings could not be checked"),
        };
        let is_not_one = |name| variables.number(name).is_some_and(|value| value != 1);
        let is_below = |name, least| variables.number(name).is_some_and(|value| (0..least).contains(&value));
        if is_not_one("innodb_flush_log_at_trx_commit") {
            tracing::warn!(
                "a crash of MySQL can lose acknowledged writes; set innodb_flush_log_at_trx_commit = 1"
            );
        }
        if variables.is("log_bin", "ON") && is_not_one("sync_binlog") {
            tracing::warn!(
                "after a power cut, MySQL's binary log can lack acknowledged writes; set sync_binlog = 1"
            );
        }
        if is_below("max_allowed_packet", MIN_PACKET_BYTES) {
            tracing::warn!(
                "MySQL may refuse long posts and large batches; set max_allowed_packet = 16M or more"
            );
        }
        let statements = STATEMENTS_PER_CONNECTION * i64::from(pool.options().get_max_connections());
        if is_below("max_prepared_stmt_count", statements) {
            tracing::warn!(
                "queries may be slower under load; set MySQL's max_prepared_stmt_count to {statements} or more for each instance"
            );
        }
    }
}
