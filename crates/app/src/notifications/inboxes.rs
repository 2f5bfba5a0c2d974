//! What a member does with their inbox.

use std::sync::Arc;

use jishi_kernel::page::{Page, PageRequest};
use jishi_kernel::{Caller, Language, MemberId, NotificationId, Result, boxed};
use jishi_notifications::{
    Changes, NotificationQuery, NotificationView, Notifications, ReadRequest, UnreadCounts,
};
use jishi_platform::{Platform, Write};
use jishi_points::Points;
use jishi_posts::Posts;
use jishi_profiles::Profiles;

use super::preferences::Preferences;
use super::sources::DomainSources;

/// The notifications, together with the domains that they tell of.
pub struct Inboxes {
    notifications: Arc<Notifications>,
    pub(super) sources: DomainSources,
}

#[boxed]
impl Inboxes {
    pub(crate) fn new(
        platform: &Platform,
        notifications: &Arc<Notifications>,
        profiles: &Arc<Profiles>,
        points: &Arc<Points>,
        posts: &Arc<Posts>,
    ) -> Arc<Self> {
        let sources = DomainSources {
            platform: platform.clone(),
            profiles: profiles.clone(),
            points: points.clone(),
            posts: posts.clone(),
        };
        Arc::new(Self { notifications: notifications.clone(), sources })
    }

    /// Without a `language`, the texts are in that of the member's profile.
    pub async fn list(
        &self,
        caller: &Caller,
        member_id: MemberId,
        language: Option<Language>,
        query: NotificationQuery,
    ) -> Result<Page<NotificationView>> {
        caller.require_self(member_id)?;
        let language = match language {
            Some(language) => language,
            None => self.language_of(member_id).await?,
        };
        self.notifications.list(&self.sources, member_id, language, query).await
    }

    pub async fn unread_counts(&self, caller: &Caller, member_id: MemberId) -> Result<UnreadCounts> {
        caller.require_self(member_id)?;
        self.notifications.unread_counts(&self.sources, member_id).await
    }

    pub async fn mark_read(&self, caller: &Caller, member_id: MemberId, request: ReadRequest) -> Result<()> {
        caller.require_self(member_id)?;
        self.notifications.mark_read(member_id, request).await
    }

    /// For passing a new notification on. `None` if it was withdrawn since, or what it tells of is hidden.
    pub(crate) async fn find(
        &self,
        id: NotificationId,
        language: Language,
    ) -> Result<Option<(MemberId, NotificationView)>> {
        self.notifications.find(&self.sources, id, language).await
    }

    pub(crate) async fn export(
        &self,
        member_id: MemberId,
        page: PageRequest,
    ) -> Result<Page<NotificationView>> {
        let language = self.language_of(member_id).await?;
        self.notifications.page(&self.sources, member_id, language, None, &page).await
    }

    pub(super) async fn save(&self, write: &mut Write, changes: Changes) -> Result<()> {
        self.notifications.save(write, &self.sources, changes).await
    }

    async fn language_of(&self, member_id: MemberId) -> Result<Language> {
        let profile = self.sources.profiles.require(member_id).await?;
        Ok(Preferences::of(&profile).language().unwrap_or_default())
    }
}
