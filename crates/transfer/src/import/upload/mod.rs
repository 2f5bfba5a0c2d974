//! Importing a file that an operator has uploaded. It runs on the instance that got the file, and any other can tell how it goes.

mod run;
mod store;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use encoding_rs::Encoding;
use futures_util::{Stream, stream};
use jishi_kernel::input::{Field, Invalid, Problems, Unknown};
use jishi_kernel::page::{MAX_LIMIT, Page, PageQuery};
use jishi_kernel::{Actor, Caller, Error, Id, Permission, Result, Timestamp, text};
use jishi_platform::Platform;
use jishi_platform::audit::Audit;
use jishi_platform::idempotency::Idempotency;
use jishi_platform::jobs::Job;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tempfile::TempDir;
use tokio::sync::Semaphore;

use self::run::Run;
use super::{Columns, FileError, Mapping, Reading, Table, Tally};
use crate::Settings;

/// The refused rows hold members' details, which an erasure does not reach.
const KEPT_FOR: Duration = Duration::from_secs(24 * 3600);

// SHIM
pub use jishi_kernel::ImportId;

/// A file that is deleted with this.
pub struct Upload {
    folder: TempDir,
    name: String,
}

impl Upload {
    /// `name` is the sender's, and tells the file's kind.
    pub fn new(name: &str) -> Result<Self> {
        Ok(Self {
            folder: TempDir::new().map_err(Error::internal)?,
            name: text::without_controls(text::truncate(name, 255)),
        })
    }

    /// Where the file goes.
    pub fn path(&self) -> PathBuf {
        let extension = self.name.rsplit('.').next().unwrap_or_default().chars();
        let extension = String::from_iter(extension.filter(char::is_ascii_alphanumeric).take(8));
        self.folder.path().join("upload").with_extension(extension)
    }
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Subject {
    Members,
    Shops,
}

#[derive(Deserialize)]
pub struct ImportOptions {
    #[serde(default)]
    encoding: Field<String>,
    #[serde(default)]
    sheet: Field<String>,
    /// The text of a mapping file.
    #[serde(default)]
    mapping: Field<String>,
    #[serde(default)]
    update: Field<bool>,
    #[serde(default)]
    dry_run: Field<bool>,
    #[serde(flatten)]
    unknown: Unknown,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Status {
    Running,
    Finished,
    Stopped,
}

#[derive(Clone, Serialize, Deserialize)]
struct Report {
    subject: Subject,
    file_name: String,
    actor: String,
    update: bool,
    dry_run: bool,
    status: Status,
    rows: u64,
    tally: Tally,
    warnings: Vec<String>,
    /// The first few, each with its line.
    refusals: Vec<(u64, String)>,
    /// How many parts the file of all refusals has.
    parts: i64,
    error: Option<String>,
}

#[derive(Serialize)]
pub struct Import {
    id: ImportId,
    #[serde(flatten)]
    report: Report,
    created_at: Timestamp,
    #[serde(skip)]
    updated_at: Timestamp,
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
        FileError::AlsoUtf8 { .. } => {
            let advice =
                "must be UTF-8, since the whole file is valid as that; if it is not, save it as .xlsx";
            Error::invalid("encoding", Invalid::new("file_is_utf8", advice))
        }
        FileError::NotUtf8 { line } | FileError::WrongEncoding { line, .. } => {
            let advice = format!("does not fit line {line} of the file; Chinese Excel saves CSV as GBK");
            Error::invalid("encoding", Invalid::new("wrong_encoding", advice))
        }
        error => Error::invalid("file", Invalid::new("unusable_file", error.to_string())),
    })
}

/// The imports of one instance, which runs one at a time.
pub struct Imports {
    platform: Platform,
    settings: Settings,
    turn: Arc<Semaphore>,
}

impl Imports {
    pub fn new(platform: &Platform, settings: Settings) -> Self {
        Self { platform: platform.clone(), settings, turn: Arc::new(Semaphore::new(1)) }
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
        let update = problems.optional_with("update", options.update, Ok).unwrap_or(false);
        let dry_run = problems.optional_with("dry_run", options.dry_run, Ok).unwrap_or(false);
        actor.caller.require(match subject {
            Subject::Shops => Permission::ManageSales,
            // A file can change a member's phone.
            Subject::Members if update => Permission::EditAccounts,
            Subject::Members => Permission::EditMembers,
        })?;
        let encoding = problems.optional_with("encoding", options.encoding, |name| {
            Encoding::for_label_no_replacement(name.as_bytes())
                .ok_or(Invalid::new("not_a_choice", "is no encoding"))
        });
        let sheet = problems.optional_with("sheet", options.sheet, text::line(64));
        let mapping = problems.optional_with("mapping", options.mapping, |toml| {
            Mapping::parse(&toml)
                .map_err(|error| Invalid::new("wrong_type", format!("is no mapping: {}", error.message())))
        });
        let mapping = mapping.unwrap_or_default();
        let upload = problems.check("file", upload.ok_or_else(jishi_kernel::errors::required));
        let upload = problems.finish_with(|| upload)?;
        let busy = Error::conflict("import_running", "another import is running; wait for its end");
        let turn = self.turn.clone().try_acquire_owned().map_err(|_| busy)?;
        let opening = move || {
            Ok::<_, Error>((open(&upload, subject, encoding, sheet.as_deref(), &mapping)?, upload, turn))
        };
        let (table, upload, turn) = tokio::task::spawn_blocking(opening).await.map_err(Error::internal)??;

        let report = Report {
            subject,
            file_name: upload.name.clone(),
            actor: actor.caller.to_string(),
            update,
            dry_run,
            status: Status::Running,
            rows: table.row_count,
            tally: Tally::default(),
            warnings: table.warnings.clone(),
            refusals: Vec::new(),
            parts: 0,
            error: None,
        };
        let (id, now): (ImportId, _) = (self.platform.ids.next()?, self.platform.clock.now());
        let mut write = self.platform.write().await?;
        key.record(&mut write, id.get()).await?;
        write.execute(store::insert(id, &report, now)).await?;
        let after = json!({"subject": subject, "rows": report.rows, "update": update, "dry_run": dry_run});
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
            run.run(table, report).await;
            drop(turn);
        });
        Ok(id)
    }

    pub async fn read(&self, caller: &Caller, id: ImportId) -> Result<Import> {
        caller.require(Permission::EditMembers)?;
        let import: Import =
            self.platform.db.one(store::select(id)).await?.ok_or(Error::NotFound("no such import".into()))?;
        Ok(import.seen_at(self.platform.clock.now()))
    }

    /// Newest first.
    pub async fn list(&self, caller: &Caller, query: PageQuery) -> Result<Page<Import>> {
        caller.require(Permission::EditMembers)?;
        let (page, now) = (query.check(MAX_LIMIT)?, self.platform.clock.now());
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
        fn gone() -> Error {
            Error::NotFound("no such file of refusals".into())
        }
        let parts = Some(report.parts).filter(|parts| *parts > 0).ok_or_else(gone)?;
        Ok(stream::try_unfold((self.platform.db.clone(), 0), move |(db, part)| async move {
            if part == parts {
                return Ok(None);
            }
            let content = db.one(store::select_part(id, part)).await?.ok_or_else(gone)?;
            Ok(Some((content, (db, part + 1))))
        }))
    }
}

impl Import {
    /// One whose instance has fallen silent was cut short.
    fn seen_at(mut self, now: Timestamp) -> Self {
        if self.report.status == Status::Running && self.updated_at + run::LONGEST_SILENCE < now {
            self.report.status = Status::Stopped;
        }
        self
    }
}
