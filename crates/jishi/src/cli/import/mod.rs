mod live;
mod options;
mod progress;
mod template;

use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Subcommand;
use jishi_kernel::Actor;
use jishi_transfer::import::{Columns, members, regions, shops};

use self::live::Live;
use self::options::{Options, print_summary};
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
                Ok(print_summary(progress, tally, &options, ""))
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
                Ok(print_summary(progress, tally, &options, ""))
            }
            Self::Template(options) => options.run(&config).await.map(|()| ExitCode::SUCCESS),
            Self::Regions(options) => {
                // Regions go in whole or not at all, so importing only the mended rows would lose the rest.
                let (table, mut progress) = options.open(&Columns::of_regions(), None)?;
                let outcome =
                    regions::run(table, config.app.transfer(), options.dry_run, &mut progress).await;
                let (tally, removed) = outcome.with_context(|| options.nothing_imported())?;
                let remark = match tally.refused {
                    0 => format!(", {removed} removed"),
                    _ => "; the table is replaced only by a file without faults".into(),
                };
                Ok(print_summary(progress, tally, &options, &remark))
            }
        }
    }
}
