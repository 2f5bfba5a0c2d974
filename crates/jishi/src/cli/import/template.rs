//! `jishi import template`.

use std::fs::File;
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{Args, ValueEnum};
use jishi_transfer::import::Columns;
use jishi_transfer::import::template::{Names, Template};

use crate::config::Config;

#[derive(Args)]
pub struct TemplateOptions {
    #[arg(value_enum)]
    subject: Subject,
    /// A new .xlsx or .csv file [default: CSV, to standard output]
    file: Option<PathBuf>,
    /// Name the columns as the API does, instead of in Chinese
    #[arg(long)]
    english: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Subject {
    Members,
    Shops,
    Regions,
}

impl TemplateOptions {
    pub async fn run(self, config: &Config) -> Result<()> {
        let names = if self.english { Names::English } else { Names::Chinese };
        let template = match self.subject {
            Subject::Members => Template::of_members(&config.app.transfer(), names).await?,
            Subject::Shops => Template::new(&Columns::of_shops(), names),
            Subject::Regions => Template::new(&Columns::of_regions(), names),
        };
        let Some(path) = self.file else { return Ok(std::io::stdout().write_all(&template.csv()?)?) };
        let is_workbook = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("xlsx"));
        let content = if is_workbook { template.xlsx()? } else { template.csv()? };
        // One that exists may have been filled in.
        let written = File::create_new(&path).and_then(|mut file| file.write_all(&content));
        written.with_context(|| format!("cannot create {}", path.display()))
    }
}
