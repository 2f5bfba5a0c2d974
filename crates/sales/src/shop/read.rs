//! Reading one shop.

use bytes::Bytes;
use jishi_kernel::{Caller, Permission, Result, ShopId, boxed};

use super::model::Shop;
use super::store;
use crate::{Sales, errors};

#[boxed]
impl Sales {
    /// Returns the version and the JSON of a visible [`Shop`].
    pub async fn read_shop(&self, id: ShopId) -> Result<(i64, Bytes)> {
        let shop = self.shops.get(id).await?.filter(|shop| !shop.is_hidden()).ok_or_else(errors::no_shop)?;
        Ok((shop.version, self.shops.reply(&shop, 0, 0, |shop| shop)?))
    }

    /// The name of each of the shops, in that order, or `None` for one that is missing or hidden.
    pub async fn shop_names(&self, ids: &[ShopId]) -> Result<Vec<Option<String>>> {
        let shops = self.shops.get_many(ids).await?.into_iter();
        Ok(shops
            .map(|shop| shop.filter(|shop| !shop.is_hidden()).map(|shop| shop.details.name.clone()))
            .collect())
    }

    /// Also of a hidden shop, whose vouchers can still be redeemed.
    pub async fn cached_shop_name(&self, id: ShopId) -> Result<String> {
        Ok(self.shops.get(id).await?.ok_or_else(errors::no_shop)?.details.name.clone())
    }

    pub async fn read_shop_even_if_hidden(&self, caller: &Caller, id: ShopId) -> Result<Shop> {
        let own_shop = caller.require_in_shop(Permission::ReadOrders)?;
        let shop = self.platform.db.one(store::select(&[id])).await?;
        shop.filter(|_| own_shop.is_none_or(|own| own == id)).ok_or_else(errors::no_shop)
    }
}
