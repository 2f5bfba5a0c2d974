//! Member profiles: what is shown of a member.

mod change;
mod create;
mod edit;
pub mod import;
mod model;
mod patch;
mod rules;
mod store;
mod view;

use std::sync::Arc;

use bytes::Bytes;
use jishi_kernel::{Caller, Error, MemberId, Permission, Result};
use jishi_platform::cache::{Cache, Cached};
use jishi_platform::db::{Migration, Transaction};
use jishi_platform::{Platform, migration};

pub use crate::change::{Change, save};
pub use crate::create::NewProfile;
pub use crate::edit::OperatorProfilePatch;
pub use crate::model::{Profile, Status};
pub use crate::patch::ProfilePatch;
pub use crate::rules::Rules;
use crate::view::Audience;
pub use crate::view::ProfileView;

pub const MIGRATION: Migration = migration!("0002_profiles");

/// The status as the transaction sees it, for a decision that a cached one must not make.
pub async fn stored_status(transaction: &mut Transaction, id: MemberId) -> Result<Option<Status>> {
    Ok(transaction.one::<Profile>(store::select([id])).await?.map(|profile| profile.status))
}

pub struct Profiles {
    platform: Platform,
    cache: Cache<Profile>,
    rules: Rules,
}

impl Profiles {
    pub fn new(platform: &Platform, rules: Rules) -> Self {
        Self { platform: platform.clone(), cache: platform.caches.of(), rules }
    }

    /// From the cache, whoever asks. For other use cases, not for a reply.
    pub async fn find(&self, id: MemberId) -> Result<Option<Arc<Cached<Profile>>>> {
        self.cache.get(id).await
    }

    pub async fn status_of(&self, id: MemberId) -> Result<Option<Status>> {
        Ok(self.find(id).await?.map(|profile| profile.status))
    }

    /// The version, and the JSON of the [`ProfileView`] that `caller` may see.
    pub async fn read(&self, caller: &Caller, id: MemberId) -> Result<(i64, Bytes)> {
        caller.require(Permission::ReadPublicProfiles)?;
        let profile = self.find(id).await?.ok_or(Error::NotFound("member"))?;
        let audience = Audience::of(caller, id);
        let json = profile.reply(audience as usize, |profile| self.view(profile, audience))?;
        Ok((profile.version, json))
    }

    /// For the caller who has just supplied every field of it.
    pub fn echo(&self, profile: &Profile) -> ProfileView {
        self.view(profile, Audience::Trusted)
    }

    fn view(&self, profile: &Profile, audience: Audience) -> ProfileView {
        ProfileView::new(profile, audience, self.rules.today(self.platform.clock.now()))
    }
}
