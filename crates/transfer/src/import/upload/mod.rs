//! Importing a file that an operator has uploaded. It runs on the instance that got the file, and any other can tell how it goes.

mod model;
mod run;
mod store;

use std::sync::Arc;

use encoding_rs::Encoding;
use futures_util::{Stream, stream};
use jishi_kernel::input::{Field, Line, Problems, Request, Unknown};
use jishi_kernel::page::{MAX_LIMIT, Page, PageQuery};
use jishi_kernel::{Actor, Caller, Error, Id, ImportId, Permission, Result, boxed};
use jishi_platform::Platform;
use jishi_platform::audit::Audit;
use jishi_platform::idempotency::Idempotency;
use jishi_platform::jobs::Job;
use serde_json::json;
use tokio::sync::Semaphore;

pub use self::model::{Import, ImportStatus, Report, Subject, Upload};
use self::run::Run;
use self::store::RefusalsPart;
use super::{Columns, FileError, Mapping, Reading, Table, Tally};
use crate::{Settings, errors};

#[derive(Request)]
pub struct ImportOptions {
    encoding: Field<String>,
    sheet: Field<Line<64>>,
    /// The text of a mapping file.
    mapping: Field<String>,
    update: Field<bool>,
    dry_run: Field<bool>,
    unknown: Unknown,
}

fn open(
    upload: &Upload,
    subject: Subject,
    encoding: Option<&'static Encoding>,
    sheet: Option<&str>,
    mapping: &Mapping,
) -> Result<Table> {
    let columns = match subject {
        Subject::Members => Columns::of_members(),
        Subject::Shops => Columns::of_shops(),
    };
    let table = Reading { path: &upload.path(), encoding, sheet, mapping, columns: &columns }.open();
    table.map_err(|error| match error {
        FileError::AlsoUtf8 { .. } => Error::invalid("encoding", errors::file_is_utf8()),
        FileError::NotUtf8 { line } | FileError::WrongEncoding { line, .. } => {
            Error::invalid("encoding", errors::wrong_encoding(line))
        }
        error => Error::invalid("file", errors::unusable_file(error.message())),
    })
}

/// The imports of one instance, which runs one at a time.
pub struct Imports {
    platform: Platform,
    settings: Settings,
    slot: Arc<Semaphore>,
}

#[boxed]
impl Imports {
    pub fn new(platform: &Platform, settings: Settings) -> Self {
        Self { platform: platform.clone(), settings, slot: Arc::new(Semaphore::new(1)) }
    }

    pub fn jobs() -> Vec<Job> {
        vec![
            Job::deleting_expired("app.prune_imports", "app_import"),
            Job::deleting_expired("app.prune_import_refusals", "app_import_refusal"),
        ]
    }

    /// Returns once the file has been read through, and its rows begin to go in.
    pub async fn start(
        &self,
        actor: &Actor,
        key: &Idempotency,
        subject: Subject,
        upload: Option<Upload>,
        options: ImportOptions,
    ) -> Result<ImportId> {
        let start = self.start_new(actor, key, subject, upload, options);
        key.once(start, |created| async move { Ok(created.id()) }).await
    }

    async fn start_new(
        &self,
        actor: &Actor,
        key: &Idempotency,
        subject: Subject,
        upload: Option<Upload>,
        options: ImportOptions,
    ) -> Result<ImportId> {
        let mut problems = Problems::new(&options.unknown);
        let update = problems.optional("update", options.update).unwrap_or(false);
        let dry_run = problems.optional("dry_run", options.dry_run).unwrap_or(false);
        actor.caller.require(match subject {
            Subject::Shops => Permission::ManageSales,
            // A file can change a member's phone.
            Subject::Members if update => Permission::EditAccounts,
            Subject::Members => Permission::EditMembers,
        })?;
        let encoding = problems.optional_with("encoding", options.encoding, |name| {
            Encoding::for_label_no_replacement(name.as_bytes()).ok_or_else(errors::not_an_encoding)
        });
        let sheet = problems.optional("sheet", options.sheet);
        let mapping = problems.optional_with("mapping", options.mapping, |toml| {
            Mapping::parse(&toml).map_err(|error| errors::not_a_mapping(error.message()))
        });
        let mapping = mapping.unwrap_or_default();
        let upload = problems.check("file", upload.ok_or_else(jishi_kernel::errors::required));
        let upload = problems.finish_with(|| upload)?;

        let permit = self.slot.clone().try_acquire_owned().map_err(|_| errors::import_running())?;
        let opening = move || {
            Ok::<_, Error>((open(&upload, subject, encoding, sheet.as_deref(), &mapping)?, upload, permit))
        };
        let (table, upload, permit) =
            tokio::task::spawn_blocking(opening).await.map_err(Error::internal)??;

        let report = Report {
            subject,
            file_name: upload.name.clone(),
            actor: actor.caller.to_string(),
            update,
            dry_run,
            status: ImportStatus::Running,
            rows: table.row_count,
            tally: Tally::default(),
            warnings: table.warnings.iter().map(run::shorten).collect(),
            refusals: Vec::new(),
            parts: 0,
            error: None,
        };
        let id: ImportId = self.platform.ids.next()?;
        let now = self.platform.clock.now();
        let import =
            Import { id, report, expires_at: now + store::RETENTION, created_at: now, updated_at: now };
        let mut write = self.platform.write().await?;
        key.record(&mut write, id.get()).await?;
        write.insert_row(&import).await?;
        let after =
            json!({"subject": subject, "rows": import.report.rows, "update": update, "dry_run": dry_run});
        write.audit(Audit { after, ..Audit::new(actor, "import.started", format!("imports/{id}")) });
        write.commit().await?;
        let run = Run {
            platform: self.platform.clone(),
            settings: self.settings.clone(),
            actor: actor.clone(),
            id,
            upload,
        };
        self.platform.tasks.spawn(async move {
            run.run(table, import.report).await;
            drop(permit);
        });
        Ok(id)
    }

    pub async fn read(&self, caller: &Caller, id: ImportId) -> Result<Import> {
        caller.require(Permission::EditMembers)?;
        let import: Import = self.platform.db.one(store::select(id)).await?.ok_or_else(errors::no_import)?;
        Ok(import.seen_at(self.platform.clock.now()))
    }

    /// Newest first.
    pub async fn list(&self, caller: &Caller, query: PageQuery) -> Result<Page<Import>> {
        caller.require(Permission::EditMembers)?;
        let page = query.check(MAX_LIMIT)?;
        let now = self.platform.clock.now();
        let imports: Vec<Import> = self.platform.db.all(store::select_page(&page)).await?;
        Ok(page
            .page(imports.into_iter().map(|import| import.seen_at(now)).collect(), |import| import.id.get()))
    }

    /// A CSV file. Its contact details are not masked, so it is only for its sender and administrators.
    pub async fn refusals(
        &self,
        caller: &Caller,
        id: ImportId,
    ) -> Result<impl Stream<Item = Result<Vec<u8>>> + use<>> {
        let report = self.read(caller, id).await?.report;
        if report.actor != caller.to_string() {
            caller.require(Permission::EditAccounts)?;
        }

        let parts = Some(report.parts).filter(|parts| *parts > 0).ok_or_else(errors::no_refusals)?;
        Ok(stream::try_unfold((self.platform.db.clone(), 0), move |(db, part)| async move {
            if part == parts {
                return Ok(None);
            }
            let stored: RefusalsPart =
                db.one(store::select_part(id, part)).await?.ok_or_else(errors::no_refusals)?;
            Ok(Some((stored.content, (db, part + 1))))
        }))
    }
}
