use anyhow::{Context, Result};
use clap::{Args, Subcommand};
use jishi_accounts::operators::{self, Operators};
use jishi_kernel::Actor;
use jishi_platform::idempotency::Idempotency;
use serde_json::json;

use crate::config::Config;

#[derive(Subcommand)]
pub enum Command {
    /// Create an administrator, who can then add the others through the API
    Create(Options),
    /// Give an operator a new password, enable them, and end their sessions
    Recover(Options),
}

#[derive(Args)]
pub struct Options {
    username: String,
    /// Read the password from standard input, instead of generating one
    #[arg(long)]
    password_stdin: bool,
}

impl Command {
    pub async fn run(self, config: Config) -> Result<()> {
        let (Self::Create(options) | Self::Recover(options)) = &self;
        let username = &options.username;
        let is_given = options.password_stdin;
        let password = match is_given {
            true => std::io::stdin().lines().next().context("standard input holds no password")??,
            false => operators::generate_password(),
        };
        let new = serde_json::from_value(
            json!({"username": username, "password": password, "role": "administrator"}),
        )?;
        let operator = config.app.platform.with_platform(async |platform| match self {
            Self::Create(_) => {
                Operators::new(platform).create(&Actor::COMMAND_LINE, &Idempotency::NONE, new).await
            }
            Self::Recover(_) => Operators::new(platform).recover(username, password.clone()).await,
        });
        let username = operator.await?.username;
        if is_given {
            eprintln!("{username} can now sign in");
        } else {
            eprintln!("{username} can now sign in with this password. It is shown only now.");
            println!("{password}");
        }
        Ok(())
    }
}
