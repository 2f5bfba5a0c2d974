//! Replies and filters drop a tag the moment that it expires. This job stores the removal, with its event and audit record.

use jishi_kernel::{Actor, MemberId, Result};
use jishi_platform::db::{Sql, retrying};

use crate::model::{Fields, Profile};
use crate::{Profiles, store};

impl Profiles {
    pub(crate) async fn expire_tags(&self) -> Result<()> {
        while retrying(|| self.expire_some_tags()).await? {}
        Ok(())
    }

    /// Returns whether it changed any member.
    async fn expire_some_tags(&self) -> Result<bool> {
        let due = Sql::new("SELECT member_id FROM profiles_extension WHERE tag_expires_at <= ? LIMIT 100");
        let ids: Vec<MemberId> = self.platform.db.all(due.bind(self.platform.clock.steady_now())).await?;
        if ids.is_empty() {
            return Ok(false);
        }
        let mut write = self.platform.write().await?;
        let context = self.pinned_context(&mut write).await?;
        let profiles: Vec<Profile> = write.all(store::select(&ids).for_update()).await?;
        let without_expired = |profile: &Profile| {
            let operator_tags = profile
                .fields
                .operator_tags
                .iter()
                .filter(|tag| tag.is_active_at(context.now))
                .cloned()
                .collect();
            context.change(profile, Fields { operator_tags, ..profile.fields.clone() })
        };
        let changes: Vec<_> = profiles.iter().filter_map(without_expired).collect();
        context.save(&mut write, &changes, &Actor::system(), Some("a tag expired")).await?;
        write.commit().await.map(|()| !changes.is_empty())
    }
}
