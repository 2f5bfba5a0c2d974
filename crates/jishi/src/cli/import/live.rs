//! The options for a MySQL table.

use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::Args;
use jishi_transfer::import::live::{self, Following, Plan, Source, Verification};

use super::options::{Options, print_summary};
use super::progress::Progress;
use crate::config::Config;

#[derive(Args)]
#[command(next_help_heading = "From MySQL")]
pub struct Live {
    /// The table to copy. FILE is then mysql://user@host:3306/database, with JISHI_SOURCE_PASSWORD
    #[arg(long, value_name = "NAME", conflicts_with_all = ["encoding", "sheet"])]
    pub table: Option<String>,
    /// After the copy, take in the table's changes until it is quiet
    #[arg(long, requires = "table", conflicts_with = "dry_run")]
    follow: bool,
    /// The column that tells when a row last changed
    #[arg(long, value_name = "NAME", default_value = "updated_at")]
    updated_column: String,
    /// How long after setting that column a transaction may commit
    #[arg(long, value_name = "SECONDS", default_value = "60")]
    overlap: u32,
    /// How long nothing must change for --follow to end
    #[arg(long, value_name = "SECONDS", default_value = "10")]
    quiet: u32,
    /// Write nothing, and compare every field of so many random members, or of all
    #[arg(long, value_name = "N|all", num_args = 0..=1, default_missing_value = "5000", value_parser = sample)]
    #[arg(requires = "table", conflicts_with_all = ["follow", "update", "dry_run"])]
    verify: Option<Sample>,
}

#[derive(Clone)]
struct Sample(Option<usize>);

fn sample(text: &str) -> Result<Sample, &'static str> {
    let size = text.parse().ok().filter(|size| *size > 0);
    (size.is_some() || text == "all").then_some(Sample(size)).ok_or("use a number above 0, or all")
}

impl Live {
    pub async fn run(&self, table: &str, options: &Options, config: Config) -> Result<ExitCode> {
        let mapping = options.mapping()?;
        let url = options.file.to_string_lossy();
        let source =
            Source::open(&url, config.source_password.as_deref(), table, &self.updated_column, &mapping)
                .await
                .context("nothing was imported")?;
        let rows = source.row_count().await?;
        if let Some(Sample(size)) = self.verify {
            let mut progress = Progress::new(size.map_or(rows, |size| rows.min(size as u64)), "id", None)?;
            let bar = progress.bar.clone();
            let differs = |id, difference: &str| bar.suspend(|| println!("id {id}: {difference}"));
            let Verification { compared, differing } =
                live::verify(source, &config.app.transfer(), size, &mut progress, differs).await?;
            progress.finish();
            println!("{compared} compared, {differing} differ");
            return Ok(ExitCode::from(u8::from(differing > 0)));
        }
        let following = self.follow.then(|| Following { quiet_for: Duration::from_secs(self.quiet.into()) });
        let plan = Plan {
            updates: options.update,
            is_dry: options.dry_run,
            overlap_seconds: self.overlap.into(),
            following,
        };
        let mut progress =
            Progress::new(rows, "id", options.refusals(format!("{table}.refused.csv").into())?)?;
        let tally = live::copy(source, &config.app.transfer(), plan, &mut progress)
            .await
            .with_context(|| progress.stopped())?;
        Ok(print_summary(progress, tally, options, if self.follow { "; caught up" } else { "" }))
    }
}
