//! Whether a member has been to a shop with a voucher.

use jishi_events::OrderStatus;
use jishi_kernel::{MemberId, Result, ShopId, boxed};
use jishi_platform::db::{Reader, Sql};

use crate::Sales;

#[boxed]
impl Sales {
    pub async fn has_redeemed_at(&self, member_id: MemberId, shop_id: ShopId) -> Result<bool> {
        has_redeemed_at(&mut Reader::Peeking(Some(&self.platform.db)), member_id, shop_id).await
    }
}

#[boxed]
pub async fn has_redeemed_at(reader: &mut Reader<'_>, member_id: MemberId, shop_id: ShopId) -> Result<bool> {
    // A subquery, so that the planner starts from the member's orders and not from the shop's.
    let select = Sql::new(
        "SELECT 1 FROM sales_order AS o WHERE o.member_id = ? AND o.status = ? \
         AND (SELECT s.shop_id FROM sales_sale AS s WHERE s.id = o.sale_id) = ? LIMIT 1",
    );
    let select = select.bind(member_id).bind(OrderStatus::Redeemed).bind(shop_id);
    Ok(!reader.all_unlocked::<i64>(select).await?.is_empty())
}
