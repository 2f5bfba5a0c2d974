//! The reviews that count toward each shop's rating: one for each member.
//!
//! Reviews are posts, which are another domain. `app` calls these steps inside the transaction of a post.

use std::collections::BTreeMap;

use jishi_events::ShopRated;
use jishi_kernel::{MemberId, Result, ShopId, Timestamp, boxed};
use jishi_platform::Write;
use jishi_platform::cache::Invalidation;
use jishi_platform::db::{Columns, Sql, Table, Transaction};

use super::first_page::Changed;
use super::model::Shop;
use super::rating::ShopReviews;
use super::store::ShopRow;
use super::{nearby, store};

/// The stars that each member gives one shop.
pub type Ratings = BTreeMap<MemberId, i64>;

#[derive(Table)]
#[table("sales_review")]
struct ReviewRow {
    #[column(key)]
    shop_id: ShopId,
    #[column(key)]
    member_id: MemberId,
    rating: i64,
    created_at: Timestamp,
}

/// Take this lock before you read which review counts.
#[boxed]
pub async fn lock(transaction: &mut Transaction, shop_id: ShopId) -> Result<()> {
    store::lock(transaction, shop_id).await.map(drop)
}

/// Makes `rating` the member's stars for the shop. With `None`, they have no review that counts.
#[boxed]
pub async fn set(write: &mut Write, shop_id: ShopId, member_id: MemberId, rating: Option<i64>) -> Result<()> {
    let Some(shop) = store::lock(write, shop_id).await? else { return Ok(()) };
    let of_member =
        |sql: Sql| sql.and_eq(ReviewRow::SHOP_ID, shop_id).and_eq(ReviewRow::MEMBER_ID, member_id);
    let old = write.one::<ReviewRow>(of_member(ReviewRow::select())).await?.map(|row| row.rating);
    if old == rating {
        return Ok(());
    }
    let row = rating.map(|rating| ReviewRow { shop_id, member_id, rating, created_at: write.now() });
    write.execute(row.map_or_else(|| of_member(ReviewRow::delete()), |row| row.replace_sql())).await?;
    let count = shop.reviews.review_count + i64::from(rating.is_some()) - i64::from(old.is_some());
    let sum = shop.reviews.sum + rating.unwrap_or(0) - old.unwrap_or(0);
    save_totals(write, shop, count, sum).await
}

/// Replaces all the ratings of a shop, and counts them again.
#[boxed]
pub async fn replace_all(write: &mut Write, shop_id: ShopId, ratings: &Ratings) -> Result<()> {
    let Some(shop) = store::lock(write, shop_id).await? else { return Ok(()) };
    let created_at = write.now();
    let to_row = |(&member_id, &rating)| ReviewRow { shop_id, member_id, rating, created_at };
    let rows = Vec::from_iter(ratings.iter().map(to_row));
    write.execute(ReviewRow::delete().and_eq(ReviewRow::SHOP_ID, shop_id)).await?;
    write.insert_rows::<ReviewRow>(&rows).await?;
    save_totals(write, shop, ratings.len() as i64, ratings.values().sum()).await
}

async fn save_totals(write: &mut Write, mut shop: Shop, count: i64, sum: i64) -> Result<()> {
    shop.reviews = shop.reviews.with_totals(count, sum);
    shop.reviews.version += 1;
    store::update(write, &shop).await?;
    let rating_tenths = shop.reviews.rating.map(|stars| stars.0);
    write.emit(ShopRated { shop_id: shop.id, review_count: count, rating_tenths });
    write.invalidate(Invalidation::of(&shop));
    write.invalidate(Changed::Rating.invalidation());
    if let Some(strip) = nearby::strip_invalidation(&shop) {
        write.invalidate(strip);
    }
    Ok(())
}

/// What is stored of one shop's rating.
#[derive(Columns)]
pub struct StoredRating {
    pub id: ShopId,
    #[column(flatten)]
    pub reviews: ShopReviews,
    #[column(skip)]
    ratings: Ratings,
}

impl StoredRating {
    /// Up to `count` shops, in the order of their ids.
    pub async fn load_after(transaction: &mut Transaction, after: ShopId, count: i64) -> Result<Vec<Self>> {
        let page = Self::select_from(ShopRow::TABLE).and_compare(Self::ID, ">", after);
        let mut shops: Vec<Self> = transaction.all(page.push(" ORDER BY id LIMIT ?").bind(count)).await?;
        let ids = Vec::from_iter(shops.iter().map(|shop| shop.id));
        for row in transaction.all::<ReviewRow>(ReviewRow::select().and_in(ReviewRow::SHOP_ID, &ids)).await? {
            if let Ok(position) = ids.binary_search(&row.shop_id) {
                shops[position].ratings.insert(row.member_id, row.rating);
            }
        }
        Ok(shops)
    }

    pub fn agrees_with(&self, ratings: &Ratings) -> bool {
        self.ratings == *ratings
            && self.reviews == self.reviews.with_totals(ratings.len() as i64, ratings.values().sum())
    }

    pub fn sum(&self) -> i64 {
        self.reviews.sum
    }
}
