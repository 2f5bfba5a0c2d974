//! Finding each member's latest visible review of a shop.

use std::collections::{BTreeMap, BTreeSet};

use jishi_kernel::{MemberId, Result, ShopId, boxed};
use jishi_platform::Write;
use jishi_platform::db::{Sql, Table, Transaction};

use super::hidden_sections::HiddenSections;
use super::shop_ratings::ShopRatings;
use super::store::{Reviewer, ShopPostRow};

fn and_counts(select: Sql, hidden: &HiddenSections) -> Sql {
    let select = select.and("rating IS NOT NULL");
    match hidden.ids.is_empty() {
        true => select,
        false => select.and("section_id NOT IN").push_list(hidden.ids.iter().copied()),
    }
}

/// Gives each shop the stars of that member's latest review.
pub async fn recount(write: &mut Write, shops: &dyn ShopRatings, reviewers: Vec<Reviewer>) -> Result<()> {
    if reviewers.is_empty() {
        return Ok(());
    }
    // First, or two changes by one member could each miss the other.
    for shop_id in BTreeSet::from_iter(reviewers.iter().map(|(shop_id, _)| *shop_id)) {
        shops.lock(write, shop_id).await?;
    }
    let hidden = HiddenSections::load_in(write).await?;
    for (shop_id, member_id) in BTreeSet::from_iter(reviewers) {
        let select = Sql::new("SELECT rating FROM posts_shop_post /*! FORCE INDEX (idx_author) */")
            .and_eq(ShopPostRow::AUTHOR_ID, member_id)
            .and_eq(ShopPostRow::SHOP_ID, shop_id);
        let rating = write.one(and_counts(select, &hidden).push(" ORDER BY post_id DESC LIMIT 1")).await?;
        shops.set(write, shop_id, member_id, rating).await?;
    }
    Ok(())
}

/// The stars that each member gives each of these shops. A shop without reviews is left out.
#[boxed]
pub async fn latest_ratings(
    transaction: &mut Transaction,
    shop_ids: &[ShopId],
    hidden: &HiddenSections,
) -> Result<BTreeMap<ShopId, BTreeMap<MemberId, i64>>> {
    let select = and_counts(ShopPostRow::select().and_in(ShopPostRow::SHOP_ID, shop_ids), hidden);
    let oldest_first: Vec<ShopPostRow> = transaction.all(select.push(" ORDER BY shop_id, post_id")).await?;
    let mut ratings = BTreeMap::<_, BTreeMap<_, _>>::new();
    for row in oldest_first {
        ratings.entry(row.shop_id).or_default().extend(row.rating.map(|rating| (row.author_id, rating)));
    }
    Ok(ratings)
}
