mod live;
mod progress;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::{Args, Subcommand};
use encoding_rs::Encoding;
use jishi_app::import::{
    ID_COLUMN, IfExists, Mapping, Observer, Reading, Table, Tally, members, regions, shops,
};
use jishi_kernel::Actor;

use self::live::Live;
use self::progress::Progress;
use crate::config::Config;

#[derive(Subcommand)]
pub enum Import {
    /// Members, from a file with a user_id column, or from a MySQL table
    Members {
        #[command(flatten)]
        options: Options,
        /// A TOML file that renames columns and values
        #[arg(long, value_name = "FILE")]
        mapping: Option<PathBuf>,
        #[command(flatten)]
        live: Live,
    },
    /// Shops, from a file with a name column
    Shops(Options),
    /// Replace the table of regions with a file of code and name
    Regions(Options),
}

#[derive(Args)]
pub struct Options {
    /// CSV or TSV; or, by its extension, .xlsx or .jsonl
    file: PathBuf,
    /// Report what would happen, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Update those that exist, instead of skipping them
    #[arg(long)]
    update: bool,
    /// The file's encoding, such as gbk, if it is not UTF-8
    #[arg(long, value_name = "NAME", value_parser = encoding)]
    encoding: Option<&'static Encoding>,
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
    fn open(&self, mapping: &Mapping, key_columns: &[&str]) -> Result<(Table, Progress)> {
        // Its message would repeat the URL, and so perhaps a password.
        ensure!(
            !self.file.to_string_lossy().contains("://"),
            "a database needs --table, and holds only members"
        );
        let reading = Reading {
            path: &self.file,
            encoding: self.encoding,
            sheet: self.sheet.as_deref(),
            mapping,
            key_columns,
        };
        let table = reading.open().with_context(|| self.nothing())?;
        // Regions go in whole or not at all, so importing only the mended rows would lose the rest.
        let refusals = self
            .refusals(self.file.with_extension("refused.csv"))?
            .filter(|_| key_columns != regions::COLUMNS);
        let mut progress = Progress::new(table.row_count, "line", refusals)?;
        table.warnings.iter().for_each(|warning| progress.warn(warning));
        Ok((table, progress))
    }

    /// A dry run writes a file only if it is asked to. An earlier one is kept: someone may be mending it.
    fn refusals(&self, default: PathBuf) -> Result<Option<PathBuf>> {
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

    fn if_exists(&self) -> IfExists {
        if self.update { IfExists::Update } else { IfExists::Skip }
    }

    fn nothing(&self) -> String {
        format!("nothing was imported from {}", self.file.display())
    }
}

fn read_mapping(path: Option<PathBuf>) -> Result<Mapping> {
    let read = |path: &Path| anyhow::Ok(Mapping::parse(&std::fs::read_to_string(path)?)?);
    let mapping =
        path.map(|path| read(&path).with_context(|| format!("cannot use --mapping {}", path.display())));
    let mut mapping = mapping.transpose()?.unwrap_or_default();
    mapping.knows_member_columns = true;
    Ok(mapping)
}

impl Import {
    pub async fn run(self, config: Config) -> Result<ExitCode> {
        match self {
            Self::Members { options, mapping, live } => {
                let mapping = read_mapping(mapping)?;
                if let Some(table) = &live.table {
                    return live.run(table, &options, &mapping, config).await;
                }
                let (table, mut progress) = options.open(&mapping, &[ID_COLUMN])?;
                let tally = members::from_file(
                    table,
                    &mapping,
                    &config.app,
                    &Actor::COMMAND_LINE,
                    options.if_exists(),
                    options.dry_run,
                    &mut progress,
                )
                .await;
                let tally = tally.with_context(|| progress.stopped())?;
                Ok(conclude(progress, tally, &options, ""))
            }
            Self::Shops(options) => {
                let (table, mut progress) = options.open(&Mapping::default(), &shops::KEY_COLUMNS)?;
                let tally = shops::run(
                    table,
                    config.app,
                    &Actor::COMMAND_LINE,
                    options.if_exists(),
                    options.dry_run,
                    &mut progress,
                )
                .await;
                let tally = tally.with_context(|| progress.stopped())?;
                Ok(conclude(progress, tally, &options, ""))
            }
            Self::Regions(options) => {
                let (table, mut progress) = options.open(&Mapping::default(), &regions::COLUMNS)?;
                let outcome = regions::run(table, config.app, options.dry_run, &mut progress).await;
                let (tally, removed) = outcome.with_context(|| options.nothing())?;
                let remark = match tally.refused {
                    0 => format!(", {removed} removed"),
                    _ => "; the table is replaced only by a file without faults".into(),
                };
                Ok(conclude(progress, tally, &options, &remark))
            }
        }
    }
}

fn conclude(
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
