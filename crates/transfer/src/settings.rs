use std::sync::Arc;

use jishi_accounts::account::AccountChanges;
use jishi_kernel::{Actor, Result, boxed};
use jishi_media::Storage;
use jishi_platform::{Platform, Write};
use jishi_profiles::Rules;

/// Where the data is, and by which rules it is read.
#[derive(Clone)]
pub struct Settings {
    pub platform: jishi_platform::Settings,
    pub profile_rules: Rules,
    pub storage: Storage,
    pub account_writer: Arc<dyn AccountWriter>,
}

/// Stores changed accounts, together with what other domains must do when a phone moves.
#[boxed]
pub trait AccountWriter: Send + Sync {
    async fn save(
        &self,
        platform: &Platform,
        write: &mut Write,
        accounts: &AccountChanges,
        actor: &Actor,
        reason: Option<&str>,
    ) -> Result<()>;
}
