use anyhow::Result;
use clap::{Args, ValueEnum};
use jishi_kernel::{Actor, Precondition};
use jishi_platform::maintenance::Maintenance;
use serde_json::{from_value, json};

use crate::config::Config;

#[derive(Args)]
pub struct Command {
    position: SwitchState,
    /// What the refusals tell members
    #[arg(long)]
    message: Option<String>,
    /// For the audit record
    #[arg(long, default_value = "switched from the command line")]
    reason: String,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum SwitchState {
    On,
    Off,
}

impl Command {
    pub async fn run(self, Config { app, .. }: Config) -> Result<()> {
        // A new database, made for a mistyped name, would leave the real one writable.
        app.platform.require_existing().await?;
        let read_only = self.position == SwitchState::On;
        let edit = from_value(
            json!({"reason": self.reason, "changes": {"read_only": read_only, "message": self.message}}),
        )?;
        let switched = app.platform.with_platform(async |platform| {
            Maintenance::open(platform).await?.edit(&Actor::COMMAND_LINE, Precondition::Any, edit).await?;
            Ok(platform.db.description().to_owned())
        });
        let state = if read_only { "is read-only" } else { "takes writes" };
        println!("Within a second, every instance on {} {state}.", switched.await?);
        Ok(())
    }
}
