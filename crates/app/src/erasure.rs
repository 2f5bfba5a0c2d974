//! Erasing a member. Every domain has a part in it.

use jishi_accounts::account;
use jishi_kernel::input::{Field, Invalid, Problems, Reason, Unknown};
use jishi_kernel::{Actor, Error, MemberId, Permission, Result};
use jishi_platform::db::retrying;
use jishi_platform::{audit, idempotency};
use serde::Deserialize;
use utoipa::ToSchema;

use crate::{App, handles};

#[derive(Deserialize, ToSchema)]
pub struct Confirmation {
    /// Must be true: an erasure cannot be undone.
    #[serde(default)]
    #[schema(value_type = bool, required)]
    confirm: Field<bool>,
    #[serde(flatten)]
    #[schema(ignore, value_type = Object)]
    unknown: Unknown,
}

impl App {
    pub async fn erase_self(&self, actor: &Actor, id: MemberId, confirmation: Confirmation) -> Result<()> {
        actor.caller.require_self(id)?;
        let mut problems = Problems::new(&confirmation.unknown);
        let is_true =
            |is_confirmed: bool| is_confirmed.then_some(()).ok_or_else(|| Invalid::wrong_type("true"));
        problems.required_with("confirm", confirmation.confirm, is_true);
        problems.finish()?;
        // Their address is theirs too.
        self.erase(&Actor { address: None, ..actor.clone() }, id, None).await
    }

    pub async fn erase_as_operator(&self, actor: &Actor, id: MemberId, reason: Reason) -> Result<()> {
        actor.caller.require(Permission::EraseMembers)?;
        self.erase(actor, id, Some(&reason.check()?)).await
    }

    /// Orders, payments and points stay: they name no one but by id, and the books must go on adding up.
    async fn erase(&self, actor: &Actor, id: MemberId, reason: Option<&str>) -> Result<()> {
        let orders = self.sales.prepare_erasure(id).await?;
        retrying(|| async {
            let mut write = self.platform.write().await?;
            let locked = match self.profiles.lock(&mut write, id).await {
                Err(Error::Conflict { code: "member_erased", .. }) => return Ok(()),
                locked => locked?,
            };
            let status = locked.profile.fields.status;
            let handle_hashes =
                handles::release_all(&mut write, id, status, self.platform.clock.now()).await?;
            orders.begin(&mut write, &handle_hashes, self.platform.clock.now()).await?;
            account::erase(&mut write, id, self.platform.clock.now()).await?;
            jishi_points::erase(&mut write, id, self.platform.clock.now()).await?;
            jishi_posts::begin_erasure(&mut write, id, self.platform.clock.now()).await?;
            idempotency::erase(&mut write, id).await?;
            audit::scrub(&mut write, id).await?;
            locked.erase(&mut write, actor, reason).await?;
            write.commit().await
        })
        .await?;
        self.sales.hasten_erasure(id).await;
        self.posts.hasten_erasure(id).await;
        Ok(())
    }
}
