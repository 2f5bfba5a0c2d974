use std::io::{ErrorKind, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{Args, Subcommand, ValueEnum};
use futures_util::{StreamExt, TryStreamExt};
use jishi_kernel::{Id, SaleId};
use jishi_profiles::ProfileContext;
use jishi_transfer::export;
use serde_json::json;

use crate::config::Config;

#[derive(Args)]
pub struct Export {
    #[command(subcommand)]
    what: Dataset,
    #[arg(long, global = true, default_value = "csv")]
    format: Format,
    /// Once the export is whole, write here the cursor of the events that follow it
    #[arg(long, global = true, value_name = "FILE")]
    cursor_file: Option<PathBuf>,
}

#[derive(Subcommand)]
enum Dataset {
    /// All members, by id, with their points
    Members {
        /// Add phones, e-mail addresses, legal identities and subjects, unmasked
        #[arg(long)]
        contact_details: bool,
    },
    /// All orders but the rejected, oldest first
    Orders {
        /// Only those of this sale
        #[arg(long, value_name = "ID", value_parser = |text: &str| SaleId::parse(text).ok_or("not an id"))]
        sale: Option<SaleId>,
    },
    /// All settled points entries, by member, oldest first
    Ledger,
    /// The audit records, newest first
    Audit,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Csv,
    Jsonl,
}

impl Export {
    pub async fn run(self, config: Config) -> Result<()> {
        let format = match self.format {
            Format::Csv => export::Format::Csv,
            Format::Jsonl => export::Format::JsonLines,
        };
        let (db, cursor) = export::snapshot(&config.app.platform.require_existing().await?).await?;
        let mut chunks = match self.what {
            Dataset::Members { contact_details } => {
                let context = ProfileContext::peek(Some(&db), config.app.profile_rules).await?;
                export::members(db, context, contact_details, format).boxed()
            }
            Dataset::Orders { sale } => {
                if let Some(id) = sale {
                    jishi_sales::export::require_sale(&db, id).await?;
                }
                export::orders(db, sale, None, format).boxed()
            }
            Dataset::Ledger => export::ledger(db, format).boxed(),
            Dataset::Audit => export::audit(db, format).boxed(),
        };
        while let Some(chunk) = chunks.try_next().await? {
            match std::io::stdout().write_all(&chunk) {
                // The reader, such as `head`, has all that it wants.
                Err(error) if error.kind() == ErrorKind::BrokenPipe => return Ok(()),
                written => written?,
            }
        }
        let Some(path) = self.cursor_file else { return Ok(()) };
        let line = format!("{}\n", json!(cursor).as_str().unwrap_or_default());
        std::fs::write(&path, line).with_context(|| format!("cannot write {}", path.display()))
    }
}
