//! `jishi restore`, into an empty database of either kind.

use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use jishi_kernel::{Clock, Error, Id, MediaId, Result, boxed};
use jishi_media::BackupStore;
use jishi_platform::db::{Database, Migration, Sql, Value};
use jishi_platform::redis::Redis;
use jishi_platform::schema::{Schema, Table};

use super::cells::Kind;
use super::{Archive, FORMAT, MANIFEST, Manifest, TableOfRows, file_fault, migrations_named, table_entry};
use crate::{Settings, errors};

const ROWS_PER_TRANSACTION: usize = 4096;
/// With one more row of the largest kind, still within any server's `max_allowed_packet`.
const BYTES_PER_TRANSACTION: usize = 2 << 20;
/// An old backup has these search indexes. A later migration drops them, so their millions of rows are not loaded.
const DROPPED_INDEXES: [&str; 2] = ["posts_term", "sales_shop_term"];

struct Input<'a> {
    path: &'a Path,
    zip: Archive,
}

#[boxed]
impl Settings {
    /// Returns also where the database is.
    pub async fn restore(&self, path: &Path) -> Result<(Manifest, String)> {
        let mut input = Input { path, zip: super::open(path)? };
        let (manifest, migrations) = input.verify(self.platform.migrations).await?;
        if let Some(db) = Database::open_of_any_release(&self.platform.database).await? {
            return Err(errors::not_empty(db.description()));
        }
        let db = Database::open(&self.platform.database).await?;
        let clock = Clock::default();
        // The tables as they were, so that later migrations meet the data as in any upgrade.
        db.migrate(&migrations, &clock).await?;
        db.begin_restore(&clock).await?;
        let schema = Schema::read(&db).await?;
        for (name, rows) in
            manifest.tables.iter().filter(|(name, _)| !DROPPED_INDEXES.contains(&name.as_str()))
        {
            let table =
                schema.tables.get(name).ok_or_else(|| damaged(path, format!("no migration makes {name}")))?;
            let failed =
                |error| Error::Unavailable(format!("the table {name} could not be restored: {error}"));
            input.restore_table(&db, name, table, rows).await.map_err(failed)?;
        }
        input.restore_uploads(&BackupStore::new(self.storage.clone())).await?;
        Redis::outdate(&db, &clock).await?;
        db.end_restore().await?;
        db.migrate(self.platform.migrations, &clock).await?;
        store_statistics(&db, self.platform.migrations).await?;
        db.close().await;
        Ok((manifest, db.description().to_owned()))
    }
}

/// MySQL would do this some seconds later. If it restarted before that, it would take the tables for empty, and scan them.
async fn store_statistics(db: &Database, migrations: &[Migration]) -> Result<()> {
    if db.is_embedded() {
        return Ok(());
    }
    for table in Migration::tables_after(migrations).await? {
        db.execute(Sql::new("ANALYZE TABLE ").push_name(&table)).await?;
    }
    Ok(())
}

fn damaged(path: &Path, cause: impl std::fmt::Display) -> Error {
    file_fault(path, format!("the backup is damaged ({cause})"))
}

impl Input<'_> {
    /// Reads all of it, which checks each entry's checksum, before anything is written.
    async fn verify(&mut self, known: &[Migration]) -> Result<(Manifest, Vec<Migration>)> {
        let path = self.path;
        for index in 0..self.zip.len() {
            let mut entry = self.zip.by_index(index).map_err(|error| damaged(path, error))?;
            std::io::copy(&mut entry, &mut std::io::sink()).map_err(|error| damaged(path, error))?;
        }
        let entry = self.zip.by_name(MANIFEST).map_err(|error| damaged(path, error))?;
        let json: serde_json::Value = serde_json::from_reader(entry).map_err(|error| damaged(path, error))?;
        let is_newer = || file_fault(path, "a later release made this backup; restore it with that");
        if json["format"].as_u64() > Some(FORMAT.into()) {
            return Err(is_newer());
        }
        let manifest: Manifest = serde_json::from_value(json).map_err(|error| damaged(path, error))?;
        let migrations = migrations_named(known, &manifest.migrations).ok_or_else(is_newer)?;
        let is_there = |name: &str| {
            manifest.tables.contains_key(name) && self.zip.index_for_name(&table_entry(name)).is_some()
        };
        match Migration::tables_after(&migrations).await?.into_iter().find(|name| !is_there(name)) {
            Some(name) => Err(damaged(path, format!("it lacks {name}"))),
            None => Ok((manifest, migrations)),
        }
    }

    async fn restore_table(
        &mut self,
        db: &Database,
        name: &str,
        table: &Table,
        expected: &TableOfRows,
    ) -> Result<()> {
        let path = self.path;
        let kind = |name: &String| table.columns.iter().find(|column| column.name == *name).map(Kind::of);
        let kinds: Option<Vec<_>> = expected.columns.iter().map(kind).collect();
        let kinds = kinds.ok_or_else(|| file_fault(path, "it has a column that no migration makes"))?;
        let insert =
            Sql::new("INSERT INTO ").push_name(name).push(" (").push_names(&expected.columns).push(")");
        let store = async |rows: Vec<Vec<Value>>| {
            let mut transaction = db.begin().await?;
            transaction.write_rows(insert.clone(), rows).await?;
            transaction.commit().await
        };
        // A migration may have put in first rows.
        db.execute(Sql::new("DELETE FROM ").push_name(name)).await?;
        let entry = self.zip.by_name(&table_entry(name)).map_err(|error| damaged(path, error))?;
        let mut rows = Vec::new();
        let mut bytes = 0;
        let mut count = 0;
        for line in BufReader::new(entry).lines() {
            let line = line.map_err(|error| damaged(path, error))?;
            (bytes, count) = (bytes + line.len(), count + 1);
            rows.push(
                parse_row(&line, &kinds)
                    .ok_or_else(|| damaged(path, format!("row {count} cannot be read")))?,
            );
            if rows.len() == ROWS_PER_TRANSACTION || bytes >= BYTES_PER_TRANSACTION {
                store(std::mem::take(&mut rows)).await?;
                bytes = 0;
            }
        }
        store(rows).await?;
        if count == expected.rows {
            Ok(())
        } else {
            Err(damaged(path, format!("{count} rows of {}", expected.rows)))
        }
    }

    async fn restore_uploads(&mut self, vault: &BackupStore) -> Result<()> {
        for index in 0..self.zip.len() {
            let mut entry = self.zip.by_index(index).map_err(|error| damaged(self.path, error))?;
            let place = entry.enclosed_name().unwrap_or_default();
            let parts = Vec::from_iter(place.iter().filter_map(|part| part.to_str()));
            if let ["media", id, name] = parts[..]
                && let Some(id) = MediaId::parse(id)
            {
                let mut content = Vec::new();
                entry.read_to_end(&mut content).map_err(|error| damaged(self.path, error))?;
                vault.write(id, name, content).await?;
            }
        }
        Ok(())
    }
}

fn parse_row(line: &str, kinds: &[Kind]) -> Option<Vec<Value>> {
    let cells = serde_json::from_str::<Vec<_>>(line).ok().filter(|cells| cells.len() == kinds.len())?;
    kinds.iter().zip(cells).map(|(kind, cell)| kind.value(cell)).collect()
}
