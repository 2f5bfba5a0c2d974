//! Finds shops by category, by words in the name, and by distance. An index gives the ids, and the cache the shops.

use std::time::Duration;

use jishi_kernel::page::{Cursor, MAX_LIMIT, Page, PageQuery};
use jishi_kernel::{Caller, Id, Permission, Result, ShopId};
use jishi_platform::db::{Database, Sql};
use jishi_platform::fair::FairSemaphore;

use super::model::{Category, FoundShop, Shop, ShopDetails, ShopStatus};
use super::nearby::{self, Neighbour};
use super::query::{Search, ShopFilter, ShopQuery, VisibleShopQuery};
use super::search_index;
use crate::Sales;

/// Few enough that searches leave database connections and a core to other requests.
const MAX_CONCURRENT_SEARCHES: usize = 2;
const SEARCH_QUEUE_TIMEOUT: Duration = Duration::from_secs(2);

pub fn new_limiter() -> FairSemaphore {
    FairSemaphore::new("searches for shops", MAX_CONCURRENT_SEARCHES, SEARCH_QUEUE_TIMEOUT)
}

struct Hit {
    id: ShopId,
    /// Set if the query named a place.
    distance_meters: Option<i64>,
}

impl Hit {
    fn cursor(&self) -> Cursor {
        match self.distance_meters {
            Some(meters) => Cursor::from((meters, self.id.get())),
            None => Cursor::from(self.id.get()),
        }
    }
}

fn and_filter(sql: Sql, filter: &ShopFilter) -> Sql {
    let mut sql = sql
        .and_eq_if_some(ShopDetails::CATEGORY, filter.category.clone())
        .and_eq_if_some(ShopDetails::STATUS, filter.status);
    for word in &filter.words {
        sql = sql.and("INSTR(s.name_key, ?) > 0").bind(word.as_str());
    }
    sql
}

async fn find_in_id_order(db: &Database, Search { filter, page, .. }: &Search) -> Result<Vec<Hit>> {
    let last = page.last.unwrap_or(0);
    let sql = match search_index::rarest_term(db, &filter.words).await? {
        None => {
            let all = Sql::new("SELECT s.id FROM sales_shop AS s WHERE s.id > ?").bind(last);
            and_filter(all, filter).push(" ORDER BY s.id")
        }
        Some(term) => {
            let with_term = Sql::new(
                "SELECT s.id FROM sales_shop_term AS t JOIN sales_shop AS s ON s.id = t.shop_id \
                 WHERE t.term = ? AND t.shop_id > ?",
            );
            and_filter(with_term.bind(term).bind(last), filter).push(" ORDER BY t.shop_id")
        }
    };
    let ids: Vec<ShopId> = db.all(sql.push(" LIMIT ?").bind(page.rows_to_fetch())).await?;
    Ok(ids.into_iter().map(|id| Hit { id, distance_meters: None }).collect())
}

impl Sales {
    pub async fn find_visible_shops(&self, query: VisibleShopQuery) -> Result<Page<FoundShop>> {
        self.run_search(query.check()?).await
    }

    pub async fn find_shops_even_if_hidden(
        &self,
        caller: &Caller,
        query: ShopQuery,
    ) -> Result<Page<FoundShop>> {
        caller.require(Permission::ReadOrders)?;
        self.run_search(query.check()?).await
    }

    async fn run_search(&self, search: Search) -> Result<Page<FoundShop>> {
        let db = &self.platform.db;
        let permit = self.search_limiter.acquire().await?;
        let hits = match search.area {
            Some(area) => {
                let nearest =
                    nearby::find_nearest(db, &self.strips, area, &search.filter, &search.page).await?;
                let hit =
                    |Neighbour { distance_meters, id }| Hit { id, distance_meters: Some(distance_meters) };
                nearest.into_iter().map(hit).collect()
            }
            None => find_in_id_order(db, &search).await?,
        };
        drop(permit);
        let Page { items: hits, next_cursor } = search.page.page(hits, Hit::cursor);
        let shops = self.shops.get_many(&Vec::from_iter(hits.iter().map(|hit| hit.id))).await?;
        let found = shops.into_iter().zip(hits).filter_map(|(shop, hit)| {
            Some(FoundShop { shop: Shop::clone(&*shop?), distance_meters: hit.distance_meters })
        });
        Ok(Page { items: found.collect(), next_cursor })
    }

    /// Lists the categories of visible shops, in the order of their code points.
    pub async fn list_categories(&self, query: PageQuery) -> Result<Page<Category>> {
        let page = query.check(MAX_LIMIT)?;
        let sql = Sql::new("SELECT category, COUNT(*) FROM sales_shop")
            .and_compare(ShopDetails::CATEGORY, ">", page.last_key.clone())
            .and_eq(ShopDetails::STATUS, ShopStatus::Visible)
            .push(" GROUP BY category ORDER BY category LIMIT ?")
            .bind(page.rows_to_fetch());
        let _permit = self.search_limiter.acquire().await?;
        let rows: Vec<(String, i64)> = self.platform.db.all(sql).await?;
        let categories = rows.into_iter().map(|(name, shops)| Category { name, shops }).collect();
        Ok(page.page(categories, |category| Cursor { id: 0, key: category.name.clone() }))
    }
}
