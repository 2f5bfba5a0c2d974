//! An uploaded file, and the report of its import.

use std::path::PathBuf;
use std::time::Duration;

use jishi_kernel::message::StoredMessage;
use jishi_kernel::{Error, ImportId, Language, Result, Timestamp, text};
use jishi_platform::db::Table;
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use crate::import::observer::Tally;

/// An import whose report is not updated for so long has lost its instance.
const REPORT_TIMEOUT: Duration = Duration::from_secs(60);

/// A file that is deleted with this.
pub struct Upload {
    pub(super) folder: TempDir,
    pub(super) name: String,
    /// Of the reasons in the file of refused rows.
    pub language: Language,
}

impl Upload {
    /// `name` is the sender's, and tells the file's kind.
    pub fn new(name: &str) -> Result<Self> {
        Ok(Self {
            folder: TempDir::new().map_err(Error::internal)?,
            name: text::without_controls(text::truncate(name, 255)),
            language: Language::default(),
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

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ImportStatus {
    Running,
    Finished,
    Stopped,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Report {
    pub subject: Subject,
    pub file_name: String,
    pub actor: String,
    pub update: bool,
    pub dry_run: bool,
    pub status: ImportStatus,
    pub rows: u64,
    pub tally: Tally,
    pub warnings: Vec<StoredMessage>,
    /// The first few, each with its line.
    pub refusals: Vec<(u64, StoredMessage)>,
    /// How many parts the file of all refusals has.
    pub parts: i64,
    pub error: Option<StoredMessage>,
}

#[derive(Serialize, Table)]
#[table("app_import")]
pub struct Import {
    pub id: ImportId,
    #[serde(flatten)]
    #[column(json, name = "report_json")]
    pub report: Report,
    pub(super) expires_at: Timestamp,
    pub created_at: Timestamp,
    pub(super) updated_at: Timestamp,
}

impl Import {
    pub(super) fn seen_at(mut self, now: Timestamp) -> Self {
        if self.report.status == ImportStatus::Running && self.updated_at + REPORT_TIMEOUT < now {
            self.report.status = ImportStatus::Stopped;
        }
        self
    }
}
