//! The official account: the member in whose name operators publish and upload.
//!
//! It is an ordinary member with no way to sign in, so members can follow it and operators can edit its profile.

use jishi_kernel::input::Field;
use jishi_kernel::{Actor, Caller, Error, MemberId, Permission, Result, boxed};
use jishi_platform::idempotency::Idempotency;
use jishi_posts::{PostPatch, PostView};
use jishi_profiles::MemberStatus;
use serde_json::json;

use crate::App;

const NICKNAME: &str = "官方";

#[boxed]
impl App {
    pub async fn publish_official_post(
        &self,
        actor: &Actor,
        key: Field<String>,
        new: PostPatch,
    ) -> Result<PostView> {
        let author_id = self.official_account(&actor.caller).await?;
        self.posts.publish_official(actor, author_id, key, new).await
    }

    /// Creates the member if there is none yet, or if it was erased. Its id is stored first, so that requests that
    /// run at the same time create the same one.
    pub(crate) async fn official_account(&self, caller: &Caller) -> Result<MemberId> {
        caller.require(Permission::ManageContent)?;
        let id = match self.posts.official_member_id() {
            None => self.posts.replace_official_member_id(None).await?,
            Some(id) => match self.profiles.status_of(id).await? {
                None => id,
                Some(MemberStatus::Erased) => {
                    let new_id = self.posts.replace_official_member_id(Some(id)).await?;
                    self.media.hand_over_site_uploads(id, new_id).await?;
                    new_id
                }
                Some(_) => return Ok(id),
            },
        };
        let new = serde_json::from_value(json!({"id": id, "nickname": NICKNAME})).map_err(Error::internal)?;
        match self.create_member(&Actor::system(), &Idempotency::NONE, new).await {
            Ok(_) | Err(Error::Conflict { code: "already_exists", .. }) => Ok(id),
            Err(error) => Err(error),
        }
    }
}
