//! Looking a voucher up by its code, without redeeming it.

use std::slice;

use jishi_kernel::input::FieldType;
use jishi_kernel::{Caller, Permission, Result, boxed};
use serde::Serialize;
use utoipa::ToSchema;

use super::actions::Redemption;
use super::rules::{self, TransitionRefusal};
use crate::Sales;
use crate::order::model::Order;
use crate::order::store;
use crate::order::voucher::{self, VoucherCode};

#[derive(Serialize, ToSchema)]
pub struct VoucherLookup {
    pub state: VoucherState,
    /// With its details, and with `redeemed_by` if it is redeemed.
    pub order: Order,
}

/// Only a `usable` voucher can be redeemed now.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum VoucherState {
    Usable,
    NotYetValid,
    Redeemed,
    Lapsed,
    Refunded,
}

#[boxed]
impl Sales {
    /// For a search, where `text` may be anything. The staff of a shop find only its vouchers.
    pub async fn find_order_by_code(&self, caller: &Caller, text: &str) -> Result<Option<Order>> {
        let own_shop = caller.require_in_shop(Permission::ReadOrders)?;
        let code = VoucherCode::check(text.to_owned()).ok().filter(|code| code.len() == voucher::LENGTH);
        let Some(code) = code else { return Ok(None) };
        let order = self.platform.db.one::<Order>(store::select_by_code(&code)).await?;
        let is_visible = |order: &Order| own_shop.is_none_or(|own| own == order.shop_id);
        Ok(order.filter(is_visible).map(|order| order.shown_to(caller)))
    }

    /// The staff of a shop get "not found" for another shop's voucher.
    pub async fn look_up_voucher(&self, caller: &Caller, code: Redemption) -> Result<VoucherLookup> {
        let own_shop = caller.require_in_shop(Permission::RedeemVouchers)?;
        let mut order = self.find_by_code(own_shop, code).await?.shown_to(caller);
        self.add_details(slice::from_mut(&mut order)).await?;
        self.add_staff(caller, &mut order).await?;
        let state = match rules::redeem(&order, order.updated_at.max(self.platform.clock.now())) {
            Ok(_) => VoucherState::Usable,
            Err(TransitionRefusal::NotYetValid) => VoucherState::NotYetValid,
            Err(TransitionRefusal::AlreadyRedeemed) => VoucherState::Redeemed,
            Err(TransitionRefusal::NoLongerValid) => VoucherState::Lapsed,
            Err(_) => VoucherState::Refunded,
        };
        Ok(VoucherLookup { state, order })
    }
}
