//! The options that every import takes.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::Args;
use encoding_rs::Encoding;
use jishi_transfer::import::{Columns, IfExists, Mapping, Observer, Reading, Table, Tally};

use super::progress::Progress;

#[derive(Args)]
pub struct Options {
    /// CSV or TSV; or, by its extension, .xlsx or .jsonl
    pub(super) file: PathBuf,
    /// Report what would happen, and change nothing
    #[arg(long)]
    pub(super) dry_run: bool,
    /// Update those that exist, instead of skipping them
    #[arg(long)]
    pub(super) update: bool,
    /// The file's encoding, such as gbk, if it is not UTF-8
    #[arg(long, value_name = "NAME", value_parser = encoding)]
    encoding: Option<&'static Encoding>,
    /// A TOML file that renames columns and values
    #[arg(long, value_name = "FILE")]
    mapping: Option<PathBuf>,
    /// The sheet of a workbook, if several fit
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// Where the refused rows go [default: beside the file, as NAME.refused.csv]
    #[arg(long, value_name = "FILE")]
    refused: Option<PathBuf>,
}

fn encoding(name: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label_no_replacement(name.as_bytes())
        .ok_or("use a name such as utf-8, gbk, gb18030 or big5")
}

impl Options {
    pub(super) fn mapping(&self) -> Result<Mapping> {
        let Some(path) = &self.mapping else { return Ok(Mapping::default()) };
        let read = || anyhow::Ok(Mapping::parse(&std::fs::read_to_string(path)?)?);
        read().with_context(|| format!("cannot use --mapping {}", path.display()))
    }

    /// For an import that takes the good rows, and keeps the others in a file.
    pub(super) fn open_with_refusals(&self, columns: &Columns) -> Result<(Table, Progress)> {
        self.open(columns, self.refusals(self.file.with_extension("refused.csv"))?)
    }

    pub(super) fn open(&self, columns: &Columns, refusals: Option<PathBuf>) -> Result<(Table, Progress)> {
        // Its message would repeat the URL, and so perhaps a password.
        ensure!(
            !self.file.to_string_lossy().contains("://"),
            "a database needs --table, and holds only members"
        );
        let reading = Reading {
            path: &self.file,
            encoding: self.encoding,
            sheet: self.sheet.as_deref(),
            mapping: &self.mapping()?,
            columns,
        };
        let table = reading.open().with_context(|| self.nothing_imported())?;
        let mut progress = Progress::new(table.row_count, "line", refusals)?;
        table.warnings.iter().for_each(|warning| progress.warn(warning));
        Ok((table, progress))
    }

    /// A dry run writes a file only if it is asked to. An earlier one is kept: someone may be mending it.
    pub(super) fn refusals(&self, default: PathBuf) -> Result<Option<PathBuf>> {
        let numbered = (2..).map(|number| default.with_extension(format!("{number}.csv")));
        let free = [default.clone()].into_iter().chain(numbered).find(|path| !path.exists());
        let path = self.refused.clone().or(free.filter(|_| !self.dry_run));
        let real = |path: &Path| path.canonicalize().ok();
        ensure!(
            path.as_deref().and_then(real).is_none_or(|path| Some(path) != real(&self.file)),
            "--refused must not be the file that is read"
        );
        Ok(path)
    }

    pub(super) fn if_exists(&self) -> IfExists {
        if self.update { IfExists::Update } else { IfExists::Skip }
    }

    pub(super) fn nothing_imported(&self) -> String {
        format!("nothing was imported from {}", self.file.display())
    }
}

pub(super) fn print_summary(
    progress: Progress,
    Tally { created, updated, skipped, refused }: Tally,
    options: &Options,
    remark: &str,
) -> ExitCode {
    progress.finish();
    let mode = if options.dry_run { "dry run, nothing was written: " } else { "" };
    println!("{mode}{created} created, {updated} updated, {skipped} skipped, {refused} refused{remark}");
    ExitCode::from(u8::from(refused > 0))
}
