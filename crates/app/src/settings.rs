//! The settings of every domain.

use std::sync::Arc;

use jishi_profiles::Rules;

use crate::handles;

#[derive(Clone)]
pub struct Settings {
    pub platform: jishi_platform::Settings,
    pub accounts: jishi_accounts::Settings,
    pub profile_rules: Rules,
    pub points: jishi_points::Settings,
    pub media: jishi_media::Settings,
    pub sinks: jishi_sinks::Settings,
}

impl Settings {
    /// What imports, exports and backups need.
    pub fn transfer(&self) -> jishi_transfer::Settings {
        jishi_transfer::Settings {
            platform: self.platform.clone(),
            profile_rules: self.profile_rules.clone(),
            storage: self.media.storage.clone(),
            account_writer: Arc::new(handles::AccountSaver),
        }
    }
}
