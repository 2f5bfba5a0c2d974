use std::sync::Arc;

use futures_util::future::BoxFuture;
use jishi_accounts::account::AccountChanges;
use jishi_kernel::{Actor, Result};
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
pub trait AccountWriter: Send + Sync {
    fn save<'a>(
        &self,
        platform: &'a Platform,
        write: &'a mut Write,
        accounts: &'a AccountChanges,
        actor: &'a Actor,
        reason: Option<&'a str>,
    ) -> BoxFuture<'a, Result<()>>;
}
