//! The order in which an instance starts.

use std::sync::Arc;

use jishi_accounts::codes::{Codes, Gateway};
use jishi_accounts::issuer::Issuer;
use jishi_accounts::keys::Keys;
use jishi_accounts::operators::Operators;
use jishi_accounts::sessions::Sessions;
use jishi_accounts::tokens::Tokens;
use jishi_kernel::{Clock, Result, boxed};
use jishi_platform::Platform;

use crate::domains::DOMAINS;
use crate::services::Services;
use crate::settings::Settings;
use crate::{App, reconcile};

#[boxed]
impl App {
    pub async fn start(settings: Settings, clock: Clock) -> Result<Self> {
        let jishi_accounts::Settings { secrets, lifetimes, issuer, sms } = settings.accounts.clone();
        let platform = Platform::open(settings.platform.clone(), clock).await?;
        let gateway = sms.map(|sms| Gateway::new(&platform, sms)).transpose()?;
        let services = Services::start(platform.clone(), settings).await?;

        let mut jobs = vec![reconcile::nightly_job(&services)];
        for domain in DOMAINS {
            domain.subscribe(&services).await?;
            jobs.extend(domain.jobs(&services));
        }
        platform.serve(jobs).await?;

        let issuer = issuer.map(|settings| Issuer::start(&platform, settings)).transpose()?;
        // The tokens come late, so that no earlier failure hides an admin token that was just generated.
        let (tokens, new_admin_token) = Tokens::open(&platform, secrets).await?;
        let tokens = Arc::new(tokens);
        Ok(Self {
            services,
            codes: Arc::new(Codes::new(&platform, tokens.clone(), gateway)),
            sessions: Sessions::start(&platform, tokens.clone(), lifetimes).await?,
            keys: Keys::new(&platform),
            operators: Operators::new(&platform),
            tokens,
            issuer,
            new_admin_token,
            demo: None,
        })
    }
}
