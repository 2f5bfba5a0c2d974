use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{Args, Subcommand};
use encoding_rs::Encoding;
use indicatif::{ProgressBar, ProgressStyle};
use jishi_app::import::{IfExists, MemberImport, Observer, Table, Tally, regions, shops};

use crate::config::Config;

#[derive(Subcommand)]
pub enum Import {
    /// Members, from a CSV file with a user_id column
    Members(Options),
    /// Shops, from a CSV file with a name column
    Shops(Options),
    /// Replace the table of regions with a CSV file of code and name
    Regions(Options),
}

#[derive(Args)]
pub struct Options {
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
}

fn encoding(name: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label_no_replacement(name.as_bytes())
        .ok_or("use a name such as utf-8, gbk, gb18030 or big5")
}

impl Import {
    pub async fn run(self, config: Config) -> Result<ExitCode> {
        let (Self::Members(options) | Self::Shops(options) | Self::Regions(options)) = &self;
        let nothing = || format!("nothing was imported from {}", options.file.display());
        let table = Table::open(&options.file, options.encoding).with_context(nothing)?;
        let style = ProgressStyle::with_template("{wide_bar} {human_pos}/{human_len} rows, {eta} left")?;
        let mut progress = Progress(ProgressBar::new(table.row_count).with_style(style));
        let if_exists = if options.update { IfExists::Update } else { IfExists::Skip };
        let (tally, remark) = match self {
            Self::Members(_) => {
                let import = MemberImport::new(table, if_exists).with_context(nothing)?;
                let tally = match options.dry_run {
                    true => import.dry_run(config.app, &mut progress).await,
                    false => import.run(config.app, &mut progress).await,
                };
                (tally.with_context(|| progress.stopped())?, String::new())
            }
            Self::Shops(_) => {
                let tally = shops::run(table, config.app, if_exists, options.dry_run, &mut progress).await;
                (tally.with_context(|| progress.stopped())?, String::new())
            }
            Self::Regions(_) => match regions::run(table, config.app, options.dry_run, &mut progress)
                .await
                .with_context(nothing)?
            {
                (tally, _) if tally.refused > 0 => {
                    (tally, "; the table is replaced only by a file without faults".into())
                }
                (tally, removed) => (tally, format!(", {removed} removed")),
            },
        };
        progress.0.finish_and_clear();
        let Tally { created, updated, skipped, refused } = tally;
        let mode = if options.dry_run { "dry run, nothing was written: " } else { "" };
        println!("{mode}{created} created, {updated} updated, {skipped} skipped, {refused} refused{remark}");
        Ok(ExitCode::from(u8::from(refused > 0)))
    }
}

/// The bar is drawn only on a terminal.
struct Progress(ProgressBar);

impl Progress {
    fn stopped(&self) -> String {
        format!("stopped after {} rows; it is safe to run the import again", self.0.position())
    }
}

impl Observer for Progress {
    fn unused_column(&mut self, number: usize, name: &str) {
        self.0.suspend(|| eprintln!("warning: column {number}, {name:?}, is not used"));
    }

    fn refused(&mut self, line: u64, reason: &str) {
        self.0.suspend(|| eprintln!("line {line}: {reason}"));
    }

    fn advanced(&mut self, tally: Tally) {
        self.0.set_position(tally.rows());
    }
}
