//! The same import as the command's, with its progress and refusals kept in the database.

use std::fs::File;
use std::io::Read;
use std::path::PathBuf;
use std::time::Duration;

use jishi_kernel::{Actor, Error, Result, text};
use jishi_platform::Platform;
use jishi_platform::db::retrying;
use tokio::runtime::Handle;
use tokio::sync::watch;

use super::{ImportId, Report, Status, Subject, Upload, store};
use crate::Settings;
use crate::import::{Header, IfExists, Observer, Refusals, Row, Table, Tally, members, shops};

pub(super) const LONGEST_SILENCE: Duration = Duration::from_secs(60);
const REPORT_EVERY: Duration = Duration::from_secs(1);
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
        let (subject, is_dry) = (report.subject, report.dry_run);
        let if_exists = if report.update { IfExists::Update } else { IfExists::Skip };
        let ((report, progress), path) =
            (watch::channel(report), self.upload.folder.path().join("refused.csv"));
        let mut scribe =
            Scribe { report, path: path.clone(), file: None, fault: None, file_warnings: 0, row_warnings: 0 };
        let (settings, actor, platform) = (self.settings.clone(), self.actor.clone(), self.platform.clone());
        // Reading the file blocks.
        let mut importing = tokio::task::spawn_blocking(move || {
            let work = async {
                match subject {
                    Subject::Members => {
                        members::from_file(table, &settings, &actor, if_exists, is_dry, &mut scribe).await
                    }
                    Subject::Shops => {
                        shops::run(table, settings, &actor, if_exists, is_dry, &mut scribe).await
                    }
                }
            };
            let outcome = Handle::current().block_on(async {
                tokio::select! {
                    outcome = work => outcome,
                    () = platform.tasks.stopping() => Err(Error::Unavailable("the server was stopped".into())),
                }
            });
            scribe.count_unshown();
            scribe.fault.map_or(outcome, |fault| Err(Error::internal(fault)))
        });
        let outcome = loop {
            if let Ok(ended) = tokio::time::timeout(REPORT_EVERY, &mut importing).await {
                break ended.map_err(Error::internal).flatten();
            }
            let report = progress.borrow().clone();
            // The next will do as well.
            let _ = self.save(&report).await;
        };
        let mut report = progress.borrow().clone();
        let kept = self.keep_refusals(File::open(path).ok()).await.map(|parts| report.parts = parts);
        report.error = outcome.and(kept).err().map(|error| error.to_string());
        report.status = if report.error.is_none() { Status::Finished } else { Status::Stopped };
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
        let (Some(file), mut parts) = (file, 0) else { return Ok(0) };
        loop {
            let mut content = Vec::new();
            if (&file).take(PART_BYTES).read_to_end(&mut content).map_err(Error::internal)? == 0 {
                return Ok(parts);
            }
            let insert = store::insert_part(self.id, parts, content, self.platform.clock.now());
            retrying(|| self.platform.db.execute(insert.clone())).await?;
            parts += 1;
        }
    }
}

struct Scribe {
    report: watch::Sender<Report>,
    path: PathBuf,
    /// Made at the first refusal.
    file: Option<Refusals>,
    fault: Option<std::io::Error>,
    /// Counted apart, so that those about rows cannot crowd out one about the whole file.
    file_warnings: usize,
    row_warnings: usize,
}

impl Scribe {
    fn show(&self, warning: &str) {
        self.report
            .send_modify(|report| report.warnings.push(text::truncate(warning, MAX_SHOWN_CHARS).into()));
    }

    fn count_unshown(&self) {
        let counts = [self.file_warnings, self.row_warnings];
        let unshown: usize = counts.iter().map(|count| count.saturating_sub(MAX_SHOWN_WARNINGS)).sum();
        if unshown > 0 {
            self.show(&format!("and {unshown} more warnings"));
        }
    }

    fn write(&mut self, header: &Header, row: &Row, reason: &str) -> std::io::Result<()> {
        let file = self.file.take().map_or_else(|| Refusals::create(&self.path, header), Ok)?;
        self.file.insert(file).add(header, row, reason)
    }
}

impl Observer for Scribe {
    fn warn(&mut self, warning: &str) {
        self.file_warnings += 1;
        if self.file_warnings <= MAX_SHOWN_WARNINGS {
            self.show(warning);
        }
    }

    fn refused(&mut self, header: &Header, row: &Row, reason: &str) {
        let refusal = (row.line, text::truncate(reason, MAX_SHOWN_CHARS).into());
        self.report.send_modify(|report| {
            report.refusals.extend((report.refusals.len() < MAX_SHOWN_REFUSALS).then_some(refusal))
        });
        self.fault = self.fault.take().or_else(|| self.write(header, row, reason).err());
    }

    fn warn_about(&mut self, row: &Row, remark: &str) {
        self.row_warnings += 1;
        if self.row_warnings <= MAX_SHOWN_WARNINGS {
            self.show(&format!("line {} {remark}", row.line));
        }
    }

    fn advanced(&mut self, tally: Tally) {
        self.report.send_modify(|report| report.tally = tally);
    }
}
