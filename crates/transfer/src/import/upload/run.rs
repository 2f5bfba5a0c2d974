//! The same import as the command's, with its progress and refusals kept in the database.

use std::fs::File;
use std::io::Read;
use std::path::PathBuf;
use std::time::Duration;

use jishi_kernel::message::StoredMessage;
use jishi_kernel::{Actor, Error, ImportId, Language, Message, Result};
use jishi_platform::Platform;
use jishi_platform::db::retrying;
use tokio::runtime::Handle;
use tokio::sync::watch;

use super::model::{ImportStatus, Report, Subject, Upload};
use super::store::{self, RefusalsPart};
use crate::import::{Header, IfExists, Observer, Refusals, Row, Table, Tally, members, shops};
use crate::{Settings, errors};

const REPORT_INTERVAL: Duration = Duration::from_secs(1);
const PART_BYTES: u64 = 1 << 20;
/// All of them can be downloaded.
const MAX_SHOWN_REFUSALS: usize = 20;
/// Of those about the file, and of those about a row. The rest are counted.
const MAX_SHOWN_WARNINGS: usize = 200;
const MAX_SHOWN_CHARS: usize = 500;

pub(super) struct Run {
    pub platform: Platform,
    pub settings: Settings,
    pub actor: Actor,
    pub id: ImportId,
    pub upload: Upload,
}

impl Run {
    pub async fn run(self, table: Table, report: Report) {
        let subject = report.subject;
        let is_dry = report.dry_run;
        let if_exists = if report.update { IfExists::Update } else { IfExists::Skip };
        let (report, progress) = watch::channel(report);
        let path = self.upload.folder.path().join("refused.csv");
        let mut reporter = Reporter {
            report,
            path: path.clone(),
            language: self.upload.language,
            file: None,
            fault: None,
            file_warnings: 0,
            row_warnings: 0,
        };
        let settings = self.settings.clone();
        let actor = self.actor.clone();
        let platform = self.platform.clone();
        // Reading the file blocks.
        let mut importing = tokio::task::spawn_blocking(move || {
            let work = async {
                match subject {
                    Subject::Members => {
                        members::from_file(table, &settings, &actor, if_exists, is_dry, &mut reporter).await
                    }
                    Subject::Shops => {
                        shops::run(table, settings, &actor, if_exists, is_dry, &mut reporter).await
                    }
                }
            };
            let outcome = Handle::current().block_on(async {
                tokio::select! {
                    outcome = work => outcome,
                    () = platform.tasks.stopping() => Err(Error::Unavailable("the server was stopped".into())),
                }
            });
            reporter.count_unshown();
            reporter.fault.map_or(outcome, |fault| Err(Error::internal(fault)))
        });
        let outcome = loop {
            if let Ok(ended) = tokio::time::timeout(REPORT_INTERVAL, &mut importing).await {
                break ended.map_err(Error::internal).flatten();
            }
            let report = progress.borrow().clone();
            // If it fails, the next report makes up for it.
            let _ = self.save(&report).await;
        };
        let mut report = progress.borrow().clone();
        let kept = self.keep_refusals(File::open(path).ok()).await.map(|parts| report.parts = parts);
        report.error = outcome.and(kept).err().map(|error| shorten(&explain(error)));
        report.status = if report.error.is_none() { ImportStatus::Finished } else { ImportStatus::Stopped };
        if let Err(error) = self.save(&report).await {
            tracing::warn!(%error, "the end of an import could not be recorded");
        }
    }

    async fn save(&self, report: &Report) -> Result<()> {
        retrying(|| self.platform.db.execute(store::update(self.id, report, self.platform.clock.now())))
            .await
            .map(drop)
    }

    /// Returns how many parts it took.
    async fn keep_refusals(&self, file: Option<File>) -> Result<i64> {
        let Some(file) = file else { return Ok(0) };
        let mut parts = 0;
        loop {
            let mut content = Vec::new();
            if (&file).take(PART_BYTES).read_to_end(&mut content).map_err(Error::internal)? == 0 {
                return Ok(parts);
            }
            let now = self.platform.clock.now();
            let part = RefusalsPart {
                import_id: self.id,
                part_number: parts,
                content,
                expires_at: now + store::RETENTION,
                created_at: now,
            };
            retrying(|| async {
                let mut transaction = self.platform.db.begin().await?;
                transaction.replace_rows::<RefusalsPart>(&[&part]).await?;
                transaction.commit().await
            })
            .await?;
            parts += 1;
        }
    }
}

pub(super) fn shorten(message: &Message) -> StoredMessage {
    StoredMessage::new(message, MAX_SHOWN_CHARS)
}

/// An operator is also told the cause of a fault.
fn explain(error: Error) -> Message {
    match error {
        Error::Malformed(message) => message,
        fault => errors::import_failed(fault.to_string()),
    }
}

struct Reporter {
    report: watch::Sender<Report>,
    path: PathBuf,
    language: Language,
    /// Made at the first refusal.
    file: Option<Refusals>,
    fault: Option<std::io::Error>,
    /// Counted apart, so that those about rows cannot crowd out one about the whole file.
    file_warnings: usize,
    row_warnings: usize,
}

impl Reporter {
    fn show(&self, warning: &Message) {
        self.report.send_modify(|report| report.warnings.push(shorten(warning)));
    }

    fn count_unshown(&self) {
        let counts = [self.file_warnings, self.row_warnings];
        let unshown: usize = counts.iter().map(|count| count.saturating_sub(MAX_SHOWN_WARNINGS)).sum();
        if unshown > 0 {
            self.show(&errors::more_warnings(unshown));
        }
    }

    fn write(&mut self, header: &Header, row: &Row, reason: &Message) -> std::io::Result<()> {
        let file =
            self.file.take().map_or_else(|| Refusals::create(&self.path, header, self.language), Ok)?;
        self.file.insert(file).add(header, row, reason)
    }
}

impl Observer for Reporter {
    fn warn(&mut self, warning: &Message) {
        self.file_warnings += 1;
        if self.file_warnings <= MAX_SHOWN_WARNINGS {
            self.show(warning);
        }
    }

    fn refused(&mut self, header: &Header, row: &Row, reason: &Message) {
        let refusal = (row.line, shorten(reason));
        self.report.send_modify(|report| {
            report.refusals.extend((report.refusals.len() < MAX_SHOWN_REFUSALS).then_some(refusal))
        });
        self.fault = self.fault.take().or_else(|| self.write(header, row, reason).err());
    }

    fn warn_about(&mut self, row: &Row, remark: &Message) {
        self.row_warnings += 1;
        if self.row_warnings <= MAX_SHOWN_WARNINGS {
            self.show(&errors::about_line(row.line, remark.clone()));
        }
    }

    fn advanced(&mut self, tally: Tally) {
        self.report.send_modify(|report| report.tally = tally);
    }
}
