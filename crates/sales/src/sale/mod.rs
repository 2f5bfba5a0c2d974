//! Flash sales: their terms, and what remains of their stock.

mod create;
pub(crate) mod store;

use jishi_kernel::{Caller, Cents, Error, Permission, Result, ShopId, Timestamp, id_type};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use self::create::NewSale;
use crate::Sales;

id_type! {
    /// A sale's id, as a decimal string.
    SaleId
}

/// The terms of a sale. Orders do not change them, so they can be cached for long.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Sale {
    pub id: SaleId,
    pub shop_id: ShopId,
    pub title: String,
    pub price_cents: Cents,
    /// How many vouchers there are in all.
    pub stock: i64,
    pub starts_at: Timestamp,
    pub ends_at: Timestamp,
    pub pay_within_seconds: i64,
    pub queued: bool,
    pub version: i64,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

/// The part of a sale that every order changes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stock {
    pub sale_id: SaleId,
    pub remaining: i64,
    /// While this stays the same, so does the set of live orders.
    pub version: i64,
}

#[derive(Debug, Serialize, ToSchema)]
#[schema(as = Sale)]
pub struct SaleView {
    #[serde(flatten)]
    #[schema(inline)]
    pub terms: Sale,
    /// Exact for an operator; on the public route it may lag five seconds.
    pub remaining: i64,
}

impl Sales {
    pub async fn read_sale(&self, id: SaleId) -> Result<SaleView> {
        let sale = self.sales.get(id).await?.ok_or(Error::NotFound("sale"))?;
        let stock = self.stocks.get(id).await?.ok_or(Error::NotFound("sale"))?;
        Ok(SaleView { terms: Sale::clone(&sale), remaining: stock.remaining })
    }

    pub async fn read_sale_exactly(&self, caller: &Caller, id: SaleId) -> Result<SaleView> {
        self.require_reader_of_orders(caller, id).await?;
        self.platform.db.one(store::select(&[id])).await?.ok_or(Error::NotFound("sale"))
    }

    /// To the staff of a shop, another shop's sale is not found.
    pub(crate) async fn require_reader_of_orders(&self, caller: &Caller, id: SaleId) -> Result<()> {
        let confined_to = caller.require_in_shop(Permission::ReadOrders)?;
        let sale =
            self.sales.get(id).await?.filter(|sale| confined_to.is_none_or(|shop| shop == sale.shop_id));
        sale.map(drop).ok_or(Error::NotFound("sale"))
    }
}
