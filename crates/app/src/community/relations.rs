//! Following and blocking members, and the lists of both with the members' names.

use jishi_kernel::errors::no_member;
use jishi_kernel::page::{Cursor, MAX_LIMIT, Page, PageQuery};
use jishi_kernel::{Caller, MemberId, Permission, Result, Timestamp, boxed};
use jishi_profiles::ProfileView;
use jishi_social::{Action, RelationList};
use serde::Serialize;
use utoipa::ToSchema;

use crate::App;

/// So many items of another member's list count as one read of a profile, so that a long list is slow to copy.
const MEMBERS_PER_READ: usize = 20;

/// Of a member who has left, only the id and the relations.
#[serde_with::skip_serializing_none]
#[derive(Serialize, ToSchema)]
pub struct RelatedMember {
    pub id: MemberId,
    pub nickname: Option<String>,
    pub avatar_url: Option<String>,
    /// Whether the calling member follows them.
    pub followed: bool,
    /// Whether they follow the calling member.
    pub follows_you: bool,
    /// When the follow or the block began.
    pub created_at: Timestamp,
}

#[derive(Serialize, ToSchema)]
pub struct RelatedMembers {
    pub items: Vec<RelatedMember>,
    /// Pass it as `cursor` for the next page. Null at the end.
    #[schema(value_type = Option<String>, required)]
    pub next_cursor: Option<Cursor>,
    /// The length of the whole list.
    pub total: i64,
}

/// How some members stand to the caller. For a caller who is no member, it is empty.
#[derive(Default)]
pub(super) struct Standing {
    pub followed_ids: Vec<MemberId>,
    pub follower_ids: Vec<MemberId>,
}

#[boxed]
impl App {
    /// A follow or a block can also be taken back from a member who has left.
    pub async fn change_relation(&self, caller: &Caller, action: Action, other_id: MemberId) -> Result<()> {
        caller.member()?;
        match action {
            Action::Follow => drop(self.public_profile(other_id).await?),
            // The posts of a member who has left are still shown.
            Action::Block => drop(self.profiles.require(other_id).await?),
            Action::Unfollow | Action::Unblock => {}
        }
        self.social.change(caller, action, other_id).await
    }

    pub async fn list_relations(
        &self,
        caller: &Caller,
        list: RelationList,
        member_id: MemberId,
        query: PageQuery,
    ) -> Result<RelatedMembers> {
        match list {
            RelationList::Blocks => caller.require_for(member_id, Permission::ReadMembers)?,
            _ if caller.member().is_ok() => {}
            _ => caller.require(Permission::ListProfiles)?,
        }
        let page = query.check(MAX_LIMIT)?;
        for _ in 0..(page.limit as usize).div_ceil(MEMBERS_PER_READ) {
            self.profiles.count_read(caller, member_id)?;
        }
        match caller.may(Permission::ReadMembers) {
            true => drop(self.profiles.require(member_id).await?),
            false => drop(self.public_profile(member_id).await?),
        }
        let Page { items: related, next_cursor } = self.social.list(list, member_id, page).await?;
        let ids = Vec::from_iter(related.iter().map(|related| related.member_id));
        let (profiles, standing, counts) = tokio::try_join!(
            self.profiles.find_many(&ids),
            self.standing_to(caller.member().ok(), &ids),
            self.social.counts_of(member_id)
        )?;
        let items = related.iter().zip(&profiles).map(|(related, profile)| {
            let fields = profile.as_ref().map(|profile| &profile.fields).filter(|fields| !fields.has_left);
            RelatedMember {
                id: related.member_id,
                nickname: fields.and_then(|fields| fields.nickname.clone()),
                avatar_url: fields.and_then(|fields| fields.avatar_url.clone()),
                followed: standing.followed_ids.contains(&related.member_id),
                follows_you: standing.follower_ids.contains(&related.member_id),
                created_at: related.created_at,
            }
        });
        Ok(RelatedMembers { items: items.collect(), next_cursor, total: list.length(counts) })
    }

    pub(super) async fn standing_to(&self, viewer: Option<MemberId>, ids: &[MemberId]) -> Result<Standing> {
        let Some(viewer) = viewer else { return Ok(Standing::default()) };
        let (followed, follower_ids) =
            tokio::try_join!(self.social.followed_by(viewer), self.social.followers_among(viewer, ids))?;
        let followed_ids = ids.iter().copied().filter(|id| followed.binary_search(id).is_ok()).collect();
        Ok(Standing { followed_ids, follower_ids })
    }

    /// A member who has left is not found.
    pub(super) async fn public_profile(&self, id: MemberId) -> Result<ProfileView> {
        let profile = self.profiles.require(id).await?;
        self.profiles.context().public_view(&profile).ok_or_else(no_member)
    }
}
