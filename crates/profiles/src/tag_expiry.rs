//! Replies and filters drop a tag the moment that it expires. This stores that, for the event and the history.

use jishi_kernel::{Actor, Id, MemberId, Result};
use jishi_platform::db::{Sql, retrying};

use crate::model::Fields;
use crate::{Profile, Profiles, store};

impl Profiles {
    pub(crate) async fn expire_tags(&self) -> Result<()> {
        while retrying(|| self.expire_some_tags()).await? {}
        Ok(())
    }

    /// Returns whether it changed any member.
    async fn expire_some_tags(&self) -> Result<bool> {
        let due = Sql::new("SELECT member_id FROM profiles_extension WHERE tag_expires_at <= ? LIMIT 100");
        let ids: Vec<i64> = self.platform.db.all(due.bind(self.platform.clock.steady_now())).await?;
        if ids.is_empty() {
            return Ok(false);
        }
        let mut write = self.platform.write().await?;
        let rulebook = self.pinned_rulebook(&mut write).await?;
        let profiles: Vec<Profile> =
            write.all(store::select(ids.into_iter().map(MemberId::new)).for_update()).await?;
        let without_expired = |profile: &Profile| {
            let operator_tags = profile
                .fields
                .operator_tags
                .iter()
                .filter(|tag| tag.holds_at(rulebook.now))
                .cloned()
                .collect();
            rulebook.change(profile, Fields { operator_tags, ..profile.fields.clone() })
        };
        let changes: Vec<_> = profiles.iter().filter_map(without_expired).collect();
        rulebook.save(&mut write, &changes, &Actor::system(), Some("a tag expired")).await?;
        write.commit().await.map(|()| !changes.is_empty())
    }
}
