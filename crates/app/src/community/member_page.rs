//! A member's page, as others see it.

use jishi_kernel::errors::no_member;
use jishi_kernel::{Caller, MemberId, Permission, Result, boxed};
use jishi_profiles::ProfileView;
use serde::Serialize;
use utoipa::ToSchema;

use crate::App;

#[serde_with::skip_serializing_none]
#[derive(Serialize, ToSchema)]
pub struct MemberPage {
    /// Only the public fields, whoever asks.
    #[serde(flatten)]
    profile: ProfileView,
    /// The province that they last wrote from, if `ip_regions_file` is set.
    ip_region: Option<String>,
    follower_count: i64,
    following_count: i64,
    /// The posts in their feed.
    post_count: i64,
    /// Whether the calling member follows them.
    followed: bool,
    /// Whether they follow the calling member.
    follows_you: bool,
    /// Whether the calling member blocks them.
    blocked: bool,
}

#[boxed]
impl App {
    /// A caller who may not read profiles finds only authors, whose names are public already.
    pub async fn member_page(&self, caller: Option<&Caller>, id: MemberId) -> Result<MemberPage> {
        let reader = caller.filter(|caller| caller.may(Permission::ReadPublicProfiles));
        if let Some(reader) = reader {
            self.profiles.count_read(reader, id)?;
        }
        let profile = self.public_profile(id).await?;
        let post_count = self.posts.count_public_posts_of(id).await?;
        if reader.is_none() && post_count == 0 {
            return Err(no_member());
        }
        let viewer = reader.and_then(|reader| reader.member().ok());
        let ids = [id];
        let (counts, standing, ip_region) =
            tokio::try_join!(self.social.counts_of(id), self.standing_to(viewer, &ids), self.regions.of(id))?;
        let blocked = match viewer {
            Some(viewer) => self.social.blocked_by(viewer).await?.contains(&id),
            None => false,
        };
        Ok(MemberPage {
            profile,
            ip_region,
            follower_count: counts.follower_count,
            following_count: counts.following_count,
            post_count,
            followed: standing.followed_ids.contains(&id),
            follows_you: standing.follower_ids.contains(&id),
            blocked,
        })
    }
}
