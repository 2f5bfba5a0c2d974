mod live;
mod progress;
mod template;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::{Args, Subcommand};
use encoding_rs::Encoding;
use jishi_kernel::Actor;
use jishi_transfer::import::{
    Columns, IfExists, Mapping, Observer, Reading, Table, Tally, members, regions, shops,
};

use self::live::Live;
use self::progress::Progress;
use self::template::TemplateOptions;
use crate::config::Config;

#[derive(Subcommand)]
pub enum Import {
    /// Members, from a file with a user_id column, or from a MySQL table
    Members {
        #[command(flatten)]
        options: Options,
        #[command(flatten)]
        live: Live,
    },
    /// Shops, from a file with a name column
    Shops(Options),
    /// Replace the table of regions with a file of code and name
    Regions(Options),
    /// Write an empty file with the columns that an import reads
    Template(TemplateOptions),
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
    fn mapping(&self) -> Result<Mapping> {
        let Some(path) = &self.mapping else { return Ok(Mapping::default()) };
        let read = || anyhow::Ok(Mapping::parse(&std::fs::read_to_string(path)?)?);
        read().with_context(|| format!("cannot use --mapping {}", path.display()))
    }

    /// For an import that takes the good rows, and keeps the others in a file.
    fn open_with_refusals(&self, columns: &Columns) -> Result<(Table, Progress)> {
        self.open(columns, self.refusals(self.file.with_extension("refused.csv"))?)
    }

    fn open(&self, columns: &Columns, refusals: Option<PathBuf>) -> Result<(Table, Progress)> {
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
        let table = reading.open().with_context(|| self.nothing())?;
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

impl Import {
    pub async fn run(self, config: Config) -> Result<ExitCode> {
        match self {
            Self::Members { options, live } => {
                if let Some(table) = &live.table {
                    return live.run(table, &options, config).await;
                }
                let (table, mut progress) = options.open_with_refusals(&Columns::of_members())?;
                let tally = members::from_file(
                    table,
                    &config.app.transfer(),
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
                let (table, mut progress) = options.open_with_refusals(&Columns::of_shops())?;
                let tally = shops::run(
                    table,
                    config.app.transfer(),
                    &Actor::COMMAND_LINE,
                    options.if_exists(),
                    options.dry_run,
                    &mut progress,
                )
                .await;
                let tally = tally.with_context(|| progress.stopped())?;
                Ok(conclude(progress, tally, &options, ""))
            }
            Self::Template(options) => options.run(&config).await.map(|()| ExitCode::SUCCESS),
            Self::Regions(options) => {
                // Regions go in whole or not at all, so importing only the mended rows would lose the rest.
                let (table, mut progress) = options.open(&Columns::of_regions(), None)?;
                let outcome =
                    regions::run(table, config.app.transfer(), options.dry_run, &mut progress).await;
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
