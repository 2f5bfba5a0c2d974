//! Creating and editing operators. Accounts store them, and sales check that their shop exists.

use jishi_accounts::operators::{NewOperator, Operator, OperatorPatch};
use jishi_kernel::input::{Edit, Field};
use jishi_kernel::{Actor, Caller, Error, OperatorId, Permission, Precondition, Result, ShopId, boxed};
use jishi_platform::idempotency::Idempotency;

use crate::{App, errors};

#[boxed]
impl App {
    pub async fn create_operator(
        &self,
        actor: &Actor,
        key: &Idempotency,
        new: NewOperator,
    ) -> Result<Operator> {
        actor.caller.require(Permission::ManageAccess)?;
        self.require_shop(&new.shop_id).await?;
        self.operators.create(actor, key, new).await
    }

    pub async fn edit_operator(
        &self,
        actor: &Actor,
        id: OperatorId,
        expected: Precondition,
        edit: Edit<OperatorPatch>,
    ) -> Result<Operator> {
        actor.caller.require(Permission::ManageAccess)?;
        let (reason, patch) = edit.check()?;
        self.require_shop(&patch.shop_id).await?;
        self.operators.edit(actor, id, expected, (reason, patch)).await
    }

    async fn require_shop(&self, shop_id: &Field<ShopId>) -> Result<()> {
        let Field::Set(id) = shop_id else { return Ok(()) };
        match self.sales.read_shop_even_if_hidden(&Caller::Admin, *id).await {
            Err(Error::NotFound(_)) => Err(Error::invalid("shop_id", errors::names_no_shop())),
            outcome => outcome.map(drop),
        }
    }
}
