//! Shops.

mod edit;
pub mod import;
mod nearby;
mod patch;
mod place;
mod search;
pub(crate) mod store;
pub(crate) mod terms;

use bytes::Bytes;
use jishi_kernel::input::{FromJson, Invalid, choice};
use jishi_kernel::{Caller, Cents, Error, Permission, Result, ShopId, Timestamp};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub(crate) use self::nearby::Strip;
pub use self::patch::ShopPatch;
pub use self::place::Degrees;
pub(crate) use self::search::search_turns;
pub use self::search::{Category, FoundShop, ShopQuery};
use crate::Sales;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Shop {
    pub id: ShopId,
    #[serde(flatten)]
    #[schema(inline)]
    pub details: ShopDetails,
    pub version: i64,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

/// What an operator sets.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ShopDetails {
    pub name: String,
    pub category: Option<String>,
    pub address: Option<String>,
    #[schema(value_type = Option<f64>)]
    pub latitude: Option<Degrees>,
    #[schema(value_type = Option<f64>)]
    pub longitude: Option<Degrees>,
    pub opening_hours: Option<String>,
    pub average_price_cents: Option<Cents>,
    pub images: Vec<String>,
    pub status: ShopStatus,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ShopStatus {
    #[default]
    Visible = 1,
    Hidden = 2,
}

impl ShopStatus {
    const ALL: [Self; 2] = [Self::Visible, Self::Hidden];
}

impl FromJson for ShopStatus {
    fn from_json(value: serde_json::Value) -> Result<Self, Invalid> {
        choice(value, "visible or hidden")
    }
}

impl Shop {
    pub(crate) fn is_hidden(&self) -> bool {
        self.details.status == ShopStatus::Hidden
    }
}

impl Sales {
    /// The version, and the JSON of the [`Shop`].
    pub async fn read_shop(&self, id: ShopId) -> Result<(i64, Bytes)> {
        let shop = self
            .shops
            .get(id)
            .await?
            .filter(|shop| !shop.is_hidden())
            .ok_or(Error::NotFound("no such shop".into()))?;
        Ok((shop.version, shop.reply(0, 0, |shop| shop)?))
    }

    pub async fn read_shop_even_if_hidden(&self, caller: &Caller, id: ShopId) -> Result<Shop> {
        let confined_to = caller.require_in_shop(Permission::ReadOrders)?;
        let shop = self.platform.db.one(store::select(&[id])).await?;
        shop.filter(|_| confined_to.is_none_or(|own| own == id)).ok_or(Error::NotFound("no such shop".into()))
    }
}
