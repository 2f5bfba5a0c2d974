//! A shop's page in an app: the shop, and the vouchers that it has on sale.

use jishi_kernel::page::PageRequest;
use jishi_kernel::{Result, ShopId, boxed};
use serde::Serialize;
use utoipa::ToSchema;

use super::model::Shop;
use crate::sale::model::{SaleStatus, SaleView};
use crate::sale::store::SaleFilter;
use crate::{Sales, errors};

const SALES_PER_STATUS: i64 = 20;

#[derive(Serialize, ToSchema)]
pub struct ShopPage {
    #[serde(flatten)]
    pub shop: Shop,
    /// Up to 20 running sales by their end, and then up to 20 upcoming ones by their start.
    pub sales: Vec<SaleView>,
    /// If so, `GET /v1/sales` lists them all.
    pub has_more_sales: bool,
}

#[boxed]
impl Sales {
    pub async fn read_shop_page(&self, id: ShopId) -> Result<ShopPage> {
        let shop = self.shops.get(id).await?.filter(|shop| !shop.is_hidden()).ok_or_else(errors::no_shop)?;
        let mut page = ShopPage { shop: Shop::clone(&shop), sales: Vec::new(), has_more_sales: false };
        // One period for both reads, so that a sale which starts between them is in exactly one.
        let period = self.open_lists.current_period().await?;
        for status in [SaleStatus::Running, SaleStatus::Upcoming] {
            let filter = SaleFilter { status: Some(status), shop_id: Some(id), ..SaleFilter::default() };
            let sales =
                self.list_open_sales(&period, filter, &PageRequest::after(None, SALES_PER_STATUS)).await?;
            page.has_more_sales |= sales.next_cursor.is_some();
            page.sales.extend(sales.items);
        }
        Ok(page)
    }
}
