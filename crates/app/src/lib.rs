//! What spans domains, and the order in which everything starts.

mod callers;
pub mod import;

use jishi_accounts::{Secrets, Tokens};
use jishi_kernel::{Clock, Result};
use jishi_platform::Platform;
use jishi_platform::db::Migration;
use jishi_profiles::{Profiles, Rules};
use jishi_sales::Sales;

/// In the order in which they apply. Add to the end; never edit one that was released.
pub const MIGRATIONS: &[Migration] =
    &[jishi_platform::MIGRATION, jishi_profiles::MIGRATION, jishi_sales::MIGRATION];

#[derive(Clone)]
pub struct Settings {
    pub platform: jishi_platform::Settings,
    pub secrets: Secrets,
    pub profile_rules: Rules,
}

/// A serving instance.
pub struct App {
    pub platform: Platform,
    pub profiles: Profiles,
    pub sales: Sales,
    tokens: Tokens,
    /// Set only by the start that generated it. It cannot be shown again.
    pub new_admin_token: Option<String>,
}

impl App {
    pub async fn start(settings: Settings, clock: Clock) -> Result<Self> {
        let platform = Platform::open(settings.platform, MIGRATIONS, clock).await?;
        platform.serve(Sales::jobs()).await?;
        // Last, so that no later failure hides a token that was just generated.
        let (tokens, new_admin_token) = Tokens::open(&platform, settings.secrets).await?;
        let profiles = Profiles::new(&platform, settings.profile_rules);
        Ok(Self { profiles, sales: Sales::start(&platform), platform, tokens, new_admin_token })
    }
}
