use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result};

use crate::config::Config;

const MAX_MISSING_SHOWN: usize = 10;

pub async fn back_up(config: Config, file: &Path) -> Result<ExitCode> {
    let (manifest, missing) = config.app.transfer().back_up(file).await.context("no backup was made")?;
    eprintln!("wrote {}: {} rows and {} uploads", file.display(), manifest.rows(), manifest.uploads);
    if missing.is_empty() {
        return Ok(ExitCode::SUCCESS);
    }
    let first = Vec::from_iter(missing.iter().take(MAX_MISSING_SHOWN).map(ToString::to_string)).join(", ");
    eprintln!(
        "it lacks {} uploads that are in use, whose files were not found ({first}); \
         give this command the server's --data-dir, --media-dir or --s3-url",
        missing.len()
    );
    Ok(ExitCode::FAILURE)
}

pub async fn restore(config: Config, file: &Path) -> Result<()> {
    let (manifest, database) = config.app.transfer().restore(file).await?;
    let rows = manifest.rows();
    let uploads = manifest.uploads;
    eprintln!(
        "restored {rows} rows and {uploads} uploads, as of {:.0}, into {database}",
        manifest.created_at
    );
    Ok(())
}
