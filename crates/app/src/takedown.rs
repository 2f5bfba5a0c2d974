//! Takedowns. A ban is a status of the member's profile, and it commits together with the takedown.

use jishi_kernel::input::Reason;
use jishi_kernel::{Actor, Id, MemberId, Permission, Result, TakedownId, boxed};
use jishi_platform::db::retrying;
use jishi_platform::idempotency::{EarlierResult, Idempotency};
use jishi_posts::takedown::{NewTakedown, Takedown, TakedownTerms};

use crate::App;

#[boxed]
impl App {
    pub async fn take_down(
        &self,
        actor: &Actor,
        key: &Idempotency,
        member_id: MemberId,
        new: NewTakedown,
    ) -> Result<Takedown> {
        let terms = new.check(&actor.caller)?;
        let create = retrying(|| self.store_takedown(actor, key, member_id, &terms));
        let id = key.once(create, |earlier: EarlierResult| async move { Ok(earlier.id()) }).await?;
        self.posts.continue_takedown(id).await;
        self.posts.read_takedown(&actor.caller, id).await
    }

    async fn store_takedown(
        &self,
        actor: &Actor,
        key: &Idempotency,
        member_id: MemberId,
        terms: &TakedownTerms,
    ) -> Result<TakedownId> {
        let mut write = self.platform.write().await?;
        let locked = self.profiles.lock(&mut write, member_id).await?;
        let has_disabled =
            terms.is_ban && locked.set_disabled(&mut write, true, actor, &terms.reason).await?;
        let id = self.posts.begin_takedown(&mut write, actor, member_id, terms, has_disabled).await?;
        key.record(&mut write, id.get()).await?;
        write.commit().await.map(|()| id)
    }

    pub async fn undo_takedown(&self, actor: &Actor, id: TakedownId, reason: Reason) -> Result<Takedown> {
        actor.caller.require(Permission::ManageContent)?;
        let reason = reason.check()?;
        let member_id = self.posts.read_takedown(&actor.caller, id).await?.member_id;
        retrying(|| async {
            let mut write = self.platform.write().await?;
            let locked = self.profiles.lock(&mut write, member_id).await?;
            if self.posts.begin_undo(&mut write, actor, id, &reason).await? {
                locked.set_disabled(&mut write, false, actor, &reason).await?;
            }
            write.commit().await
        })
        .await?;
        self.posts.continue_takedown(id).await;
        self.posts.read_takedown(&actor.caller, id).await
    }
}
