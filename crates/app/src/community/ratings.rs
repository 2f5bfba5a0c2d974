//! Reviews are posts, and their stars are stored with the shops. This connects the two, and checks that they agree.

use jishi_kernel::{Actor, Id, MemberId, Result, ShopId, boxed};
use jishi_platform::reconcile::{Check, Discrepancy, Reconciliation};
use jishi_platform::{Platform, Write};
use jishi_posts::feed::errors;
use jishi_posts::rating::{HiddenSections, ShopRatings, latest_ratings};
use jishi_sales::shop::reviews::{self, StoredRating};

const RATING: Check = Check { name: "sales.shop_rating", title: errors::rating_check };
/// All their reviews are read with them.
const SHOPS_PER_READ: i64 = 64;

pub struct SalesRatings;

#[boxed]
impl ShopRatings for SalesRatings {
    async fn lock(&self, write: &mut Write, shop_id: ShopId) -> Result<()> {
        reviews::lock(write, shop_id).await
    }

    async fn set(
        &self,
        write: &mut Write,
        shop_id: ShopId,
        member_id: MemberId,
        rating: Option<i64>,
    ) -> Result<()> {
        reviews::set(write, shop_id, member_id, rating).await
    }
}

/// Run it after the check of the shops' posts, since it counts those.
pub async fn reconcile(platform: &Platform, run: &mut Reconciliation) -> Result<()> {
    let mut after = ShopId::new(0);
    loop {
        let mut snapshot = platform.db.snapshot().await?;
        let hidden = HiddenSections::load_in(&mut snapshot).await?;
        if !hidden.is_settled() {
            run.skip(errors::ratings_being_counted());
            return Ok(());
        }
        let shops = StoredRating::load_after(&mut snapshot, after, SHOPS_PER_READ).await?;
        let ids = Vec::from_iter(shops.iter().map(|shop| shop.id));
        let Some(&last_id) = ids.last() else { return Ok(()) };
        let mut latest = latest_ratings(&mut snapshot, &ids, &hidden).await?;
        drop(snapshot);

        for shop in shops {
            let ratings = latest.remove(&shop.id).unwrap_or_default();
            if !shop.agrees_with(&ratings) {
                let stars = ratings.values().sum();
                let detail =
                    errors::rating_differs(shop.reviews.review_count, shop.sum(), ratings.len(), stars);
                let discrepancy =
                    Discrepancy { check: RATING, subject: format!("shops/{}", shop.id), detail };
                let is_repaired =
                    run.try_repair(|actor| repair(platform, shop.id, &discrepancy, actor)).await?;
                run.report(&discrepancy, is_repaired);
            }
        }
        after = last_id;
    }
}

async fn repair(platform: &Platform, id: ShopId, discrepancy: &Discrepancy, actor: &Actor) -> Result<bool> {
    let mut write = platform.write().await?;
    reviews::lock(&mut write, id).await?;
    let hidden = HiddenSections::load_in(&mut write).await?;
    let ratings = latest_ratings(&mut write, &[id], &hidden).await?.remove(&id).unwrap_or_default();
    reviews::replace_all(&mut write, id, &ratings).await?;
    write.audit(discrepancy.audit(actor));
    write.commit().await.map(|()| true)
}
