//! What spans domains, and the order in which everything starts.

// An optimised build lays out nested futures deeper than the default allows.
#![recursion_limit = "256"]

pub mod activity;
mod authors;
mod callers;
mod catalogue;
pub mod demo;
mod download;
mod erasure;
mod handles;
mod members;
mod points;
pub mod reconcile;
mod rewards;
pub mod schema;
mod sign_in;
mod staff;
mod uploads;

use std::sync::Arc;

use jiff::tz::TimeZone;
use jishi_accounts::codes::{Codes, Gateway};
use jishi_accounts::issuer::Issuer;
use jishi_accounts::keys::Keys;
use jishi_accounts::operators::Operators;
use jishi_accounts::sessions::Sessions;
use jishi_accounts::tokens::Tokens;
use jishi_kernel::{Clock, Result};
use jishi_media::Media;
use jishi_platform::db::Migration;
use jishi_platform::maintenance::Maintenance;
use jishi_platform::{Platform, outbox};
use jishi_points::Points;
use jishi_posts::Posts;
use jishi_profiles::{Profiles, Rules};
use jishi_sales::Sales;
use jishi_sinks::Sinks;
use jishi_transfer::import::upload::Imports;
use jishi_words::Words;

use crate::activity::Activity;
use crate::authors::Directory;
pub use crate::callers::Admits;
pub use crate::catalogue::catalogue;
pub use crate::download::PersonalData;
pub use crate::erasure::Confirmation;
pub use crate::members::NewMember;
pub use crate::points::Overview;
use crate::rewards::Rewards;
pub use crate::sign_in::SignedIn;

/// In the order in which they apply. Add to the end; never edit one that was released.
pub const MIGRATIONS: &[Migration] = &[
    jishi_platform::MIGRATION,
    jishi_profiles::MIGRATION,
    jishi_sales::MIGRATION,
    jishi_accounts::MIGRATION,
    jishi_points::MIGRATION,
    jishi_platform::AUDIT_BY_TARGET,
    jishi_media::MIGRATION,
    jishi_posts::MIGRATION,
    jishi_accounts::KEY_QUOTAS,
    jishi_sinks::MIGRATION,
    jishi_platform::CHECKPOINTS,
    jishi_platform::migration!("0012_console"),
    jishi_media::METADATA_MIGRATION,
    jishi_platform::IDEMPOTENCY,
    jishi_platform::FAILED_EVENTS,
    jishi_points::OWED,
    jishi_sales::BUYER_LIMITS,
    jishi_platform::migration!("0018_erased_members"),
    jishi_accounts::REVOCATIONS,
    jishi_sales::ORDER_KEYS,
];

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

/// A serving instance.
pub struct App {
    pub platform: Platform,
    pub words: Words,
    pub profiles: Arc<Profiles>,
    pub points: Arc<Points>,
    pub media: Arc<Media>,
    pub posts: Arc<Posts>,
    pub sales: Sales,
    pub codes: Arc<Codes>,
    pub sessions: Sessions,
    pub keys: Keys,
    pub operators: Operators,
    pub sinks: Arc<Sinks>,
    pub maintenance: Maintenance,
    pub imports: Imports,
    tokens: Arc<Tokens>,
    issuer: Option<Issuer>,
    settings: Settings,

    /// Set only by the start that generated it. It cannot be shown again.
    pub new_admin_token: Option<String>,
}

impl App {
    pub async fn start(settings: Settings, clock: Clock) -> Result<Self> {
        let kept = settings.clone();
        let jishi_accounts::Settings { secrets, lifetimes, issuer, sms } = settings.accounts;
        let platform = Platform::open(settings.platform, clock).await?;
        let gateway = sms.map(|sms| Gateway::new(&platform, sms)).transpose()?;
        let words = Words::open(&platform).await?;
        let zone = settings.profile_rules.time_zone.clone();
        let profiles = Profiles::open(&platform, settings.profile_rules, words.clone()).await?;
        let points = Points::start(&platform, settings.points).await?;
        outbox::subscribe(&platform, Rewards(points.clone())).await?;
        outbox::subscribe(&platform, Activity(zone.clone())).await?;
        let media = Media::open(&platform, settings.media).await?;
        let posts = Posts::start(&platform, words.clone(), media.clone(), Directory(profiles.clone()));
        let (sinks, maintenance) =
            (Sinks::start(&platform, settings.sinks).await?, Maintenance::open(&platform).await?);
        let own_jobs = vec![reconcile::nightly(profiles.clone(), zone)];
        let jobs = [
            profiles.jobs(),
            points.jobs(),
            media.jobs(),
            posts.jobs(),
            Sales::jobs(),
            Sinks::jobs(),
            jishi_accounts::jobs(),
            Imports::jobs(),
            own_jobs,
        ];
        platform.serve(jobs.concat()).await?;
        let issuer = issuer.map(|settings| Issuer::start(&platform, settings)).transpose()?;
        // Last, so that no later failure hides a token that was just generated.
        let (tokens, new_admin_token) = Tokens::open(&platform, secrets).await?;
        let tokens = Arc::new(tokens);
        Ok(Self {
            words,
            profiles,
            points,
            media,
            posts,
            sales: Sales::start(&platform),
            codes: Arc::new(Codes::new(&platform, tokens.clone(), gateway)),
            sessions: Sessions::start(&platform, tokens.clone(), lifetimes).await?,
            keys: Keys::new(&platform),
            operators: Operators::new(&platform),
            sinks,
            maintenance,
            imports: Imports::new(&platform, kept.transfer()),
            platform,
            tokens,
            issuer,
            settings: kept,

            new_admin_token,
        })
    }

    pub fn time_zone(&self) -> &TimeZone {
        &self.settings.profile_rules.time_zone
    }
}
