use std::io::{ErrorKind, Write};

use anyhow::Result;
use clap::{Subcommand, ValueEnum};
use futures_util::{StreamExt, TryStreamExt};
use jishi_app::export;
use jishi_kernel::Id;
use jishi_sales::SaleId;

use crate::config::Config;

#[derive(Subcommand)]
pub enum Export {
    /// All orders but the rejected, oldest first
    Orders {
        #[arg(long, default_value = "csv")]
        format: Format,
        /// Only those of this sale
        #[arg(long, value_name = "ID", value_parser = |text: &str| SaleId::parse(text).ok_or("not an id"))]
        sale: Option<SaleId>,
    },
    /// All settled points entries, by member, oldest first
    Ledger {
        #[arg(long, default_value = "csv")]
        format: Format,
    },
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Format {
    Csv,
    Jsonl,
}

impl Export {
    pub async fn run(self, config: Config) -> Result<()> {
        let (Self::Orders { format, .. } | Self::Ledger { format }) = self;
        let format = match format {
            Format::Csv => export::Format::Csv,
            Format::Jsonl => export::Format::JsonLines,
        };
        let db = config.app.require_existing().await?;
        let mut chunks = match self {
            Self::Orders { sale, .. } => {
                if let Some(id) = sale {
                    jishi_sales::export::require_sale(&db, id).await?;
                }
                export::orders(db, sale, None, format).boxed()
            }
            Self::Ledger { .. } => export::ledger(db, format).boxed(),
        };
        while let Some(chunk) = chunks.try_next().await? {
            match std::io::stdout().write_all(&chunk) {
                // The reader, such as `head`, has all that it wants.
                Err(error) if error.kind() == ErrorKind::BrokenPipe => break,
                written => written?,
            }
        }
        Ok(())
    }
}
