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
use jishi_kernel::{Caller, Error, MemberId, Result};
use jishi_platform::cache::{Cache, Cached};
use jishi_platform::db::Migration;
use jishi_platform::{Platform, migration};

pub use crate::create::NewMember;
pub use crate::model::{Profile, Status};
pub use crate::patch::ProfilePatch;
pub use crate::rules::Rules;
use crate::view::Audience;
pub use crate::view::ProfileView;

pub const MIGRATION: Migration = migration!("0002_profiles");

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

    /// The version, and the JSON of the [`ProfileView`] that `caller` may see.
    pub async fn read(&self, caller: &Caller, id: MemberId) -> Result<(i64, Bytes)> {
        let profile = self.find(id).await?.ok_or(Error::NotFound("member"))?;
        let audience = Audience::of(caller, id);
        let json = profile.reply(audience as usize, |profile| self.view(profile, audience))?;
        Ok((profile.version, json))
    }

    fn view(&self, profile: &Profile, audience: Audience) -> ProfileView {
        ProfileView::new(profile, audience, self.rules.today(self.platform.clock.now()))
    }
}
