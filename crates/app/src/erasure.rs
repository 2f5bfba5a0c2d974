//! Erasing a member. Every domain has a part in it.

use jishi_kernel::input::{Problems, Reason, Request, Required, Unknown};
use jishi_kernel::{Actor, MemberId, Permission, Result, boxed};
use jishi_platform::db::retrying;
use jishi_profiles::errors::member_erased;

use crate::domain::Erasure;
use crate::domains::DOMAINS;
use crate::{App, errors};

#[derive(Request)]
pub struct Confirmation {
    /// Must be true: an erasure cannot be undone.
    confirm: Required<bool>,
    unknown: Unknown,
}

#[boxed]
impl App {
    pub async fn erase_self(&self, actor: &Actor, id: MemberId, confirmation: Confirmation) -> Result<()> {
        actor.caller.require_self(id)?;
        let mut problems = Problems::new(&confirmation.unknown);
        let is_true = |is_confirmed: bool| is_confirmed.then_some(()).ok_or_else(errors::not_confirmed);
        problems.required_with("confirm", confirmation.confirm, is_true);
        problems.finish()?;
        // The member's IP address is personal data too, so it is not recorded.
        self.erase(&Actor { address: None, ..actor.clone() }, id, None).await
    }

    pub async fn erase_as_operator(&self, actor: &Actor, id: MemberId, reason: Reason) -> Result<()> {
        actor.caller.require(Permission::EraseMembers)?;
        self.erase(actor, id, Some(&reason.check()?)).await
    }

    /// The `member_tables` of each domain say what goes and what stays. A repeat only finishes what is left.
    async fn erase(&self, actor: &Actor, id: MemberId, reason: Option<&str>) -> Result<()> {
        let orders = self.sales.prepare_erasure(id).await?;
        retrying(|| async {
            let mut write = self.platform.write().await?;
            let locked = match self.profiles.lock(&mut write, id).await {
                Err(error) if error.is_same_conflict(&member_erased()) => return Ok(()),
                locked => locked?,
            };
            let erasure = Erasure { member_id: id, actor, reason, profile: &locked, orders: &orders };
            for domain in DOMAINS {
                domain.erase_member(&mut write, &erasure).await?;
            }
            write.commit().await
        })
        .await?;
        for domain in DOMAINS {
            domain.finish_erasure(self, id).await;
        }
        Ok(())
    }
}
