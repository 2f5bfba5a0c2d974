//! Shops are another domain, so `app` stores their ratings, inside the transaction of the post.

use jishi_kernel::{MemberId, Result, ShopId, boxed};
use jishi_platform::Write;

#[boxed]
pub trait ShopRatings: Send + Sync + 'static {
    /// Shops are locked after posts and uploads, ids ascending.
    async fn lock(&self, write: &mut Write, shop_id: ShopId) -> Result<()>;

    /// Makes `rating` the member's stars for the shop. With `None`, they have no review that counts.
    async fn set(
        &self,
        write: &mut Write,
        shop_id: ShopId,
        member_id: MemberId,
        rating: Option<i64>,
    ) -> Result<()>;
}
