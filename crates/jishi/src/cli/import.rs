use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{Args, Subcommand};
use encoding_rs::Encoding;
use indicatif::{ProgressBar, ProgressStyle};
use jishi_app::import::{IfExists, MemberImport, Observer, Table, Tally};

use crate::config::Config;

#[derive(Subcommand)]
pub enum Import {
    /// Members, from a CSV file with a user_id column
    Members(Options),
}

#[derive(Args)]
pub struct Options {
    file: PathBuf,
    /// Report what would happen, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Update members who exist, instead of skipping them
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
        let Self::Members(options) = self;
        let if_exists = if options.update { IfExists::Update } else { IfExists::Skip };
        let import = Table::open(&options.file, options.encoding)
            .and_then(|table| MemberImport::new(table, if_exists))
            .with_context(|| format!("nothing was imported from {}", options.file.display()))?;
        for (number, name) in import.unused_columns() {
            eprintln!("warning: column {number}, {name:?}, is not used");
        }
        let style = ProgressStyle::with_template("{wide_bar} {human_pos}/{human_len} rows, {eta} left")?;
        let mut progress = Progress(ProgressBar::new(import.row_count()).with_style(style));
        let tally = match options.dry_run {
            true => import.dry_run(config.app, &mut progress).await,
            false => import.run(config.app, &mut progress).await,
        };
        let rows_done = progress.0.position();
        progress.0.finish_and_clear();
        let Tally { created, updated, skipped, refused } = tally
            .with_context(|| format!("stopped after {rows_done} rows; it is safe to run the import again"))?;
        let mode = if options.dry_run { "dry run, nothing was written: " } else { "" };
        println!("{mode}{created} created, {updated} updated, {skipped} skipped, {refused} refused");
        Ok(ExitCode::from(u8::from(refused > 0)))
    }
}

/// The bar is drawn only on a terminal.
struct Progress(ProgressBar);

impl Observer for Progress {
    fn refused(&mut self, line: u64, reason: &str) {
        self.0.suspend(|| eprintln!("line {line}: {reason}"));
    }

    fn advanced(&mut self, tally: Tally) {
        self.0.set_position(tally.rows());
    }
}
