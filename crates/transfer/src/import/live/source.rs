//! The old system's table. It is only read, and only in the columns that are used.

use std::collections::{HashMap, HashSet};

use jishi_kernel::{Error, Result, boxed};
use jishi_platform::db::{self, Database, FromRow, Sql};
use serde::{Deserialize, Serialize};

use crate::errors;
use crate::import::column::MEMBER_ID;
use crate::import::mapping::Mapping;
use crate::import::rows::ROWS_PER_BATCH;
use crate::import::{Columns, Header, Row};

pub struct Source {
    /// In the server's own time zone, so that a `TIMESTAMP` reads as the old system shows it.
    db: Database,
    /// Finds what has changed. In another zone, times may run backwards for an hour.
    utc_db: Database,
    table: String,
    pub header: Header,
    id: String,
    /// The `BIT` columns, which as text would be their raw bytes.
    bits: HashSet<String>,
    /// The column that tells when a row last changed, if the table has it, and whether it holds numbers.
    changed: Option<(String, bool)>,
}

/// A value of that column. It is compared only with others, so its time zone does not matter.
#[derive(Clone, Serialize, Deserialize)]
pub struct Mark(String);

/// A row, with its id and its mark.
pub struct Fetched {
    pub id: i64,
    mark: Option<String>,
    pub row: Row,
}

impl FromRow for Fetched {
    fn from_row(row: &db::Row) -> Result<Self> {
        let id = row.get::<String>(0)?.parse().map_err(|_| errors::id_too_large(i64::MAX))?;
        let cells: Result<Vec<String>> =
            (2..row.width()).map(|column| Ok(row.optional(column)?.unwrap_or_default())).collect();
        Ok(Self { id, mark: row.optional(1)?, row: Row::new(id.max(0) as u64, cells?.into()) })
    }
}

/// The driver's sessions are in UTC, unless the URL names a zone.
async fn in_zone_of_server(url: &str, db: &Database) -> Result<String> {
    if url.contains("timezone=") {
        return Ok(url.into());
    }
    let zone: Option<String> = db.one(Sql::new("SELECT CAST(@@global.time_zone AS CHAR)")).await?;
    let zone = zone.ok_or_else(|| Error::internal("the server has no time zone"))?;
    let separator = if url.contains('?') { '&' } else { '?' };
    Ok(format!("{url}{separator}timezone={}", zone.replace('+', "%2B")))
}

#[boxed]
impl Source {
    pub async fn open(
        url: &str,
        password: Option<&str>,
        table: &str,
        changed_column: &str,
        mapping: &Mapping,
    ) -> Result<Self> {
        let utc_db = Database::open_foreign(url, password).await?;
        let db = Database::open_foreign(&in_zone_of_server(url, &utc_db).await?, password).await?;
        let describe = Sql::new(
            "SELECT CAST(column_name AS CHAR), CAST(data_type AS CHAR) FROM information_schema.columns \
             WHERE table_schema = DATABASE() AND table_name = ? ORDER BY ordinal_position",
        );
        let columns: Vec<(String, String)> = db.all(describe.bind(table)).await?;
        if columns.is_empty() {
            return Err(errors::no_table(db.description(), table));
        }
        let mut header = Header::new(
            columns.iter().map(|(name, _)| name.clone()).collect(),
            &Columns::of_members(),
            mapping,
        );
        let is_integer = |kind: &str| kind.ends_with("int") && !kind.ends_with("point");
        let id = header
            .columns
            .iter()
            .zip(&columns)
            .find(|(column, (_, kind))| *column == MEMBER_ID && is_integer(kind));
        let Some((_, (id, _))) = id else {
            return Err(errors::no_key_column(MEMBER_ID, format!("{:?}", header.names)));
        };
        let is_usable = |kind: &str| is_integer(kind) || matches!(kind, "datetime" | "timestamp");
        let changed = columns
            .iter()
            .position(|(name, kind)| name.eq_ignore_ascii_case(changed_column) && is_usable(kind));
        changed.into_iter().for_each(|place| header.columns[place].clear());
        let changed = changed.map(|place| (columns[place].0.clone(), is_integer(&columns[place].1)));
        let bits = columns.iter().filter(|(_, kind)| kind == "bit").map(|(name, _)| name.clone()).collect();
        Ok(Self { db, utc_db, table: table.to_owned(), header, id: id.clone(), bits, changed })
    }

    /// So that a column such as a password is never read, and never lands in the file of refusals.
    pub fn drop_unused_columns(&mut self) {
        let Header { names, columns, .. } = &mut self.header;
        (*names, *columns) =
            names.drain(..).zip(columns.drain(..)).filter(|(_, column)| !column.is_empty()).unzip();
    }

    /// Without the server's version, which may change in mid-migration.
    pub fn name(&self) -> String {
        format!("{}.{}", self.db.description().rsplit(' ').next().unwrap_or_default(), self.table)
    }

    pub fn can_be_followed(&self) -> bool {
        self.changed.is_some()
    }

    /// As the server estimates it.
    pub async fn row_count(&self) -> Result<u64> {
        let sql = Sql::new(
            "SELECT CAST(COALESCE(table_rows, 0) AS SIGNED) FROM information_schema.tables WHERE table_schema = DATABASE() AND table_name = ?",
        );
        Ok(self.db.one::<i64>(sql.bind(&*self.table)).await?.unwrap_or(0).unsigned_abs())
    }

    /// A recent change, less `overlap_seconds`. Not the newest, which may be a row with a wrong time, and never one
    /// that lies in the future of every zone.
    pub async fn mark(&self, overlap_seconds: i64) -> Result<Option<Mark>> {
        let Some((column, is_number)) = &self.changed else { return Ok(None) };
        // A number counts seconds or milliseconds since 1970.
        let unit = |sql: Sql| sql.push(" * IF(").push_name(column).push(" > 100000000000, 1000, 1)");
        let sql = Sql::new("SELECT CAST(COALESCE((SELECT ");
        let sql = match is_number {
            true => unit(sql.push("CAST(").push_name(column).push(" AS SIGNED) - ?")),
            false => sql.push_name(column).push(" - INTERVAL ? SECOND"),
        };
        let sql =
            sql.bind(overlap_seconds).push(" FROM ").push_name(&self.table).push(" WHERE ").push_name(column);
        let sql = match is_number {
            true => unit(sql.push(" <= (UNIX_TIMESTAMP() + 15 * 3600)")),
            false => sql.push(" <= NOW() + INTERVAL 15 HOUR"),
        };
        let sql = sql.push(" ORDER BY ").push_name(column).push(" DESC LIMIT 1 OFFSET 500), ");
        Ok(self
            .utc_db
            .one(sql.push(if *is_number { "0" } else { "'1000-01-01'" }).push(") AS CHAR)"))
            .await?
            .map(Mark))
    }

    fn select(&self) -> Sql {
        let as_text = |sql: Sql, name: &String| {
            sql.push("CAST(t.").push_name(name).push(if self.bits.contains(name) {
                " + 0 AS CHAR)"
            } else {
                " AS CHAR)"
            })
        };
        let sql = as_text(Sql::new("SELECT "), &self.id).push(", ");
        let sql = match &self.changed {
            Some((column, _)) => as_text(sql, column),
            None => sql.push("NULL"),
        };
        let sql = self.header.names.iter().fold(sql, |sql, name| as_text(sql.push(", "), name));
        sql.push(" FROM ").push_name(&self.table).push(" AS t WHERE ")
    }

    fn by_id(&self, sql: Sql, after: Option<i64>) -> Sql {
        sql.push_name(&self.id)
            .push(" > ? ORDER BY t.")
            .bind(after.unwrap_or(i64::MIN))
            .push_name(&self.id)
            .push(" LIMIT ?")
    }

    pub async fn after_id(&self, after: Option<i64>) -> Result<Vec<Fetched>> {
        self.db.all(self.by_id(self.select(), after).bind(ROWS_PER_BATCH as i64)).await
    }

    pub async fn ids_after(&self, after: Option<i64>) -> Result<Vec<i64>> {
        let sql = Sql::new("SELECT CAST(")
            .push_name(&self.id)
            .push(" AS SIGNED) FROM ")
            .push_name(&self.table)
            .push(" AS t WHERE ");
        self.db.all(self.by_id(sql, after).bind(16 * ROWS_PER_BATCH as i64)).await
    }

    pub async fn with_ids(&self, ids: &[i64]) -> Result<Vec<Fetched>> {
        self.db.all(self.select().push_name(&self.id).push(" IN").push_list(ids.iter().copied())).await
    }

    /// The next rows that changed at `since` or later, in that order.
    pub async fn changed(&self, since: &Mark, last: Option<&Fetched>) -> Result<Vec<Fetched>> {
        let Some((column, is_number)) = &self.changed else { return Ok(Vec::new()) };
        let mark = last.and_then(|last| last.mark.as_ref()).unwrap_or(&since.0);
        let mark: db::Value = if *is_number {
            mark.parse::<i64>().map_err(Error::internal)?.into()
        } else {
            mark.as_str().into()
        };
        let sql = self
            .select()
            .push_name(column)
            .push(" >= ? AND (")
            .push_name(column)
            .push(" > ? OR ")
            .push_name(&self.id);
        let sql =
            sql.push(" > ?) ORDER BY t.").push_name(column).push(", t.").push_name(&self.id).push(" LIMIT ?");
        let sql = sql.bind_all([mark.clone(), mark]).bind(last.map_or(i64::MIN, |last| last.id));
        let mut changed: Vec<Fetched> = self.utc_db.all(sql.bind(ROWS_PER_BATCH as i64)).await?;
        if changed.is_empty() {
            return Ok(changed);
        }
        let shown = self.with_ids(&Vec::from_iter(changed.iter().map(|fetched| fetched.id))).await?;
        let mut shown: HashMap<_, _> = shown.into_iter().map(|fetched| (fetched.id, fetched.row)).collect();
        // One that was deleted in between keeps its place, which the next page starts from.
        for fetched in &mut changed {
            if let Some(row) = shown.remove(&fetched.id) {
                fetched.row = row;
            }
        }
        Ok(changed)
    }
}
