//! `jishi backup`. All rows are of one moment, and the uploads are those that these rows name.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use jishi_kernel::{Error, MediaId, Result, boxed};
use jishi_media::BackupStore;
use jishi_platform::db::{Database, Migration, Sql, Transaction};
use jishi_platform::schema::{Schema, Table};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::cells::Kind;
use super::{FORMAT, MANIFEST, Manifest, TableOfRows, file_fault, migrations_named, table_entry};
use crate::{Settings, errors};

/// The quickest: the snapshot is held meanwhile.
const COMPRESSION_LEVEL: i64 = 1;

struct Output<'a> {
    path: &'a Path,
    zip: ZipWriter<BufWriter<&'a File>>,
}

#[boxed]
impl Settings {
    /// `path` appears whole or not at all. Returns also the uploads in use whose files were not found.
    pub async fn back_up(&self, path: &Path) -> Result<(Manifest, Vec<MediaId>)> {
        if path.metadata().is_ok_and(|file| !file.is_file() || file.len() > 0) && super::open(path).is_err() {
            return Err(file_fault(
                path,
                "it exists and is no backup, so it is left alone; name another file",
            ));
        }
        let db = self.platform.require_any_release().await?;
        let folder = path.parent().filter(|folder| folder != &Path::new("")).unwrap_or(Path::new("."));
        // Readable by its owner alone, like the database.
        let draft = tempfile::NamedTempFile::with_prefix_in(".jishi-backup-", folder)
            .map_err(|error| file_fault(path, error.kind()))?;
        let mut output = Output { path, zip: ZipWriter::new(BufWriter::new(draft.as_file())) };
        let (mut manifest, uploads) = output.write_tables(&db, self.platform.migrations).await?;
        let vault = BackupStore::new(self.storage.clone());
        let mut missing = Vec::new();
        for id in uploads {
            if output.write_upload(&vault, id).await? {
                manifest.uploads += 1;
            } else if BackupStore::is_in_use(&db, id).await? {
                missing.push(id);
            }
        }
        db.close().await;
        output.finish(&manifest)?;
        let keep = || {
            draft.as_file().sync_all()?;
            draft.persist(path)?;
            // Elsewhere a folder cannot be opened.
            if cfg!(unix) { File::open(folder)?.sync_all() } else { Ok(()) }
        };
        keep().map_err(|error| file_fault(path, error))?;
        Ok((manifest, missing))
    }
}

impl Output<'_> {
    async fn write_tables(&mut self, db: &Database, known: &[Migration]) -> Result<(Manifest, Vec<MediaId>)> {
        let (names, are_finished): (Vec<_>, Vec<_>) = db.applied_migrations().await?.into_iter().unzip();
        if are_finished.contains(&false) {
            return Err(Error::Unavailable(
                "a migration has not finished; start `jishi serve`, which finishes it".into(),
            ));
        }

        let migrations = migrations_named(known, &names).ok_or_else(errors::migrated_by_later_release)?;
        let schema = Schema::read(db).await?;
        let mut manifest = Manifest {
            format: FORMAT,
            release: env!("CARGO_PKG_VERSION").into(),
            created_at: jiff::Timestamp::now(),
            migrations: names,
            tables: Default::default(),
            uploads: 0,
        };
        let own_tables = Migration::tables_after(&migrations).await?;
        let mut snapshot = db.long_snapshot().await?;
        for name in &own_tables {
            let table = schema
                .tables
                .get(name)
                .ok_or_else(|| Error::Internal(format!("the table {name} is missing")))?;
            manifest.tables.insert(name.into(), self.write_table(&mut snapshot, name, table).await?);
        }
        let has_uploads = manifest.migrations.iter().any(|name| name == jishi_media::MIGRATION.name);
        let uploads = if has_uploads { BackupStore::uploads_in(&mut snapshot).await? } else { Vec::new() };
        snapshot.commit().await.map(|()| (manifest, uploads))
    }

    async fn write_table(
        &mut self,
        snapshot: &mut Transaction,
        name: &str,
        table: &Table,
    ) -> Result<TableOfRows> {
        let (columns, kinds): (Vec<_>, Vec<_>) =
            table.columns.iter().map(|column| (column.name.clone(), Kind::of(column))).unzip();
        self.start(
            table_entry(name),
            SimpleFileOptions::default().compression_level(Some(COMPRESSION_LEVEL)).large_file(true),
        )?;
        let mut rows = 0;
        let mut line = Vec::new();
        let write_row = |row| {
            let cells: Vec<_> = kinds
                .iter()
                .enumerate()
                .map(|(index, kind)| kind.read(&row, index))
                .collect::<Result<_>>()?;
            line.clear();
            serde_json::to_writer(&mut line, &cells).map_err(Error::internal)?;
            line.push(b'\n');
            rows += 1;
            self.write(&line)
        };
        snapshot
            .for_each(Sql::new("SELECT ").push_names(&columns).push(" FROM ").push_name(name), write_row)
            .await?;
        Ok(TableOfRows { columns, rows })
    }

    /// Returns whether it has files.
    async fn write_upload(&mut self, vault: &BackupStore, id: MediaId) -> Result<bool> {
        let files = vault.read(id).await?;
        for (name, content) in &files {
            self.start(
                format!("media/{id}/{name}"),
                SimpleFileOptions::default().compression_method(CompressionMethod::Stored),
            )?;
            self.write(content)?;
        }
        Ok(!files.is_empty())
    }

    fn finish(mut self, manifest: &Manifest) -> Result<()> {
        self.start(MANIFEST.into(), SimpleFileOptions::default())?;
        self.write(&serde_json::to_vec_pretty(manifest).map_err(Error::internal)?)?;
        let mut file = self.zip.finish().map_err(|error| file_fault(self.path, error))?;
        file.flush().map_err(|error| file_fault(self.path, error))
    }

    fn start(&mut self, name: String, options: SimpleFileOptions) -> Result<()> {
        self.zip
            .start_file(name, options.unix_permissions(0o600))
            .map_err(|error| file_fault(self.path, error))
    }

    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.zip.write_all(bytes).map_err(|error| file_fault(self.path, error))
    }
}
