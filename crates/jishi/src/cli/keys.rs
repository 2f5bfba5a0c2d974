use anyhow::Result;
use clap::Subcommand;
use jishi_accounts::keys::{self, Keys};
use jishi_kernel::{Actor, Caller, Id, KeyId, Precondition};
use jishi_platform::db::Database;
use jishi_platform::documents::Versioned;
use jishi_platform::idempotency::Idempotency;
use jishi_profiles::schema::Schema;
use serde_json::{from_value, json};

use crate::config::Config;

#[derive(Subcommand)]
pub enum Command {
    /// Make a key, and print it
    Create {
        /// Which service holds it
        name: String,
        /// What it may do, such as members:read,events:read
        #[arg(long, required = true, value_delimiter = ',')]
        scopes: Vec<String>,
        /// The controlled profile fields that it may see, such as age_band,region,extra.job_title
        #[arg(long, value_delimiter = ',')]
        grants: Vec<String>,
        /// Its quota on each instance [default: 5000]
        #[arg(long, value_name = "N")]
        calls_per_second: Option<i64>,
    },
    /// Print each key's id, status, scopes and name
    List,
    /// Revoke a key for good
    Revoke {
        #[arg(value_parser = |text: &str| KeyId::parse(text).ok_or("`jishi keys list` shows the ids"))]
        id: KeyId,
        /// For the audit record
        #[arg(long, default_value = "revoked from the command line")]
        reason: String,
    },
}

impl Command {
    pub async fn run(self, Config { app, .. }: Config) -> Result<()> {
        let actor = &Actor::COMMAND_LINE;
        match self {
            Self::Create { name, scopes, grants, calls_per_second } => {
                let mut new = json!({"name": name, "scopes": scopes, "grants": grants});
                if let Some(quota) = calls_per_second {
                    new["calls_per_second"] = quota.into();
                }
                let new = from_value(new)?;
                let issued = app.platform.with_platform(async |platform| {
                    let schema = Versioned::<Schema>::load_or_default(Some(&platform.db)).await?;
                    Keys::new(platform)
                        .create(actor, &Idempotency::NONE, new, &|name| schema.check_grant(name))
                        .await
                });
                let issued = issued.await?;
                eprintln!("This is key {}. Keep it: it is shown only now.", issued.key.id);
                println!("{}", issued.token);
            }
            Self::List => list(app.platform.open_existing().await?).await?,
            Self::Revoke { id, reason } => {
                let edit = from_value(json!({"reason": reason, "changes": {"status": "revoked"}}))?;
                let key = app.platform.with_platform(async |platform| {
                    Keys::new(platform).edit(actor, id, Precondition::Any, edit, &|_| Ok(())).await
                });
                eprintln!("The key of {} is revoked.", key.await?.name);
            }
        }
        Ok(())
    }
}

async fn list(db: Option<Database>) -> Result<()> {
    let Some(db) = db else { return Ok(()) };
    let mut cursor = None;
    loop {
        let page = keys::list(&db, &Caller::CommandLine, from_value(json!({"cursor": cursor}))?).await?;
        for key in page.items {
            let scopes: Vec<_> = key.scopes.iter().map(ToString::to_string).collect();
            println!("{}\t{}\t{}\t{}", key.id, key.status, scopes.join(","), key.name);
        }
        cursor = page.next_cursor;
        if cursor.is_none() {
            return Ok(());
        }
    }
}
