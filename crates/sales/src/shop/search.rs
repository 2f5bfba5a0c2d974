//! Finds shops by category, words, distance and rating. An index gives the ids, and the cache the shops.

mod by_rating;
pub(super) mod criteria;

use std::time::Duration;

use jishi_kernel::page::{Cursor, MAX_LIMIT, Page, PageQuery, PageRequest};
use jishi_kernel::{Caller, Id, Permission, Result, ShopId, boxed};
use jishi_platform::db::Sql;
use jishi_platform::fair::FairSemaphore;
use jishi_search::{Index, Order};

use self::criteria::Criteria;
use super::first_page::Changed;
use super::model::{Category, FoundShop, Shop, ShopDetails, ShopStatus};
use super::nearby;
use super::query::{Circle, Search, ShopOrder, ShopQuery, VisibleShopQuery};
use super::search_index::{self, MatchedShop};
use crate::Sales;

/// Few enough that searches leave database connections and a core to other requests.
const MAX_CONCURRENT_SEARCHES: usize = 2;
const SEARCH_QUEUE_TIMEOUT: Duration = Duration::from_secs(2);

pub(crate) fn new_limiter() -> FairSemaphore {
    FairSemaphore::new("searches for shops", MAX_CONCURRENT_SEARCHES, SEARCH_QUEUE_TIMEOUT)
}

#[derive(Clone)]
pub struct Hit {
    id: ShopId,
    /// What the list is ordered by before the id, if anything.
    sort_key: Option<i64>,
    /// Set if the query named a place.
    distance_meters: Option<i64>,
}

impl Hit {
    fn of(id: i64) -> Self {
        Self { id: ShopId::new(id), sort_key: None, distance_meters: None }
    }

    fn cursor(&self) -> Cursor {
        match self.sort_key {
            Some(key) => Cursor::from((key, self.id.get())),
            None => Cursor::from(self.id.get()),
        }
    }
}

/// `None` if the shop has changed since it was indexed, and no longer matches.
fn matched(shop: &Shop, hit: &Hit, criteria: &Criteria) -> Option<MatchedShop> {
    if !criteria.allows(shop.details.status, shop.details.category.as_deref()) {
        return None;
    }
    let highlight = match &criteria.phrases {
        Some(phrases) => Some(phrases.highlight(&search_index::document_of(&shop.details))?),
        None => None,
    };
    Some(MatchedShop {
        found: FoundShop { shop: shop.clone(), distance_meters: hit.distance_meters },
        highlight,
    })
}

#[boxed]
impl Sales {
    pub async fn search_visible_shops(
        &self,
        index: &Index,
        query: VisibleShopQuery,
    ) -> Result<Page<MatchedShop>> {
        self.run_search(index, query.check()?).await
    }

    pub async fn search_shops_even_if_hidden(
        &self,
        index: &Index,
        caller: &Caller,
        query: ShopQuery,
    ) -> Result<Page<FoundShop>> {
        caller.require(Permission::ReadOrders)?;
        let Page { items, next_cursor } = self.run_search(index, query.check()?).await?;
        Ok(Page { items: items.into_iter().map(|shop| shop.found).collect(), next_cursor })
    }

    async fn run_search(&self, index: &Index, search: Search) -> Result<Page<MatchedShop>> {
        let Search { filter, area, order, page } = search;
        let criteria = Criteria::of(filter)?;
        let find = || async {
            match order {
                ShopOrder::Id | ShopOrder::Newest => {
                    self.find_in_id_order(index, order, &criteria, &page).await
                }
                ShopOrder::Rating => self.find_in_rating_order(index, &criteria, &page).await,
            }
        };
        let is_public_list = criteria.phrases.is_none() && criteria.status == Some(ShopStatus::Visible);
        let Page { items: hits, next_cursor } = match area {
            Some(area) => self.find_in_area(area, order, &criteria, &page).await?,
            None if is_public_list && page.last.is_none() => {
                let outdated_by: &[_] = match order {
                    ShopOrder::Id | ShopOrder::Newest => &[Changed::Details],
                    ShopOrder::Rating => &[Changed::Details, Changed::Rating],
                };
                let key = (&criteria.category, order, page.limit);
                self.first_page(&self.shop_pages, key, outdated_by, find).await?
            }
            None => find().await?,
        };
        let shops = self.shops.get_many(&Vec::from_iter(hits.iter().map(|hit| hit.id))).await?;
        let found = shops.iter().zip(&hits).filter_map(|(shop, hit)| matched(shop.as_ref()?, hit, &criteria));
        Ok(Page { items: found.collect(), next_cursor })
    }

    /// It matches words in memory, so it works while the search index does not.
    async fn find_in_area(
        &self,
        area: Circle,
        order: ShopOrder,
        criteria: &Criteria,
        page: &PageRequest,
    ) -> Result<Page<Hit>> {
        let permit = self.search_limiter.acquire().await?;
        let db = &self.platform.db;
        let neighbours = match order {
            ShopOrder::Id | ShopOrder::Newest => {
                nearby::find_nearest(db, &self.strips, area, criteria, page).await?
            }
            ShopOrder::Rating => nearby::find_best_rated(db, &self.strips, area, criteria, page).await?,
        };
        permit.release_paced().await;
        let hits = neighbours.into_iter().map(|shop| Hit {
            id: shop.id,
            sort_key: Some(shop.sort_key),
            distance_meters: Some(shop.distance_meters),
        });
        Ok(page.page(hits.collect(), Hit::cursor))
    }

    async fn find_in_id_order(
        &self,
        index: &Index,
        order: ShopOrder,
        criteria: &Criteria,
        page: &PageRequest,
    ) -> Result<Page<Hit>> {
        let (index_order, after, start, order_by) = match order {
            ShopOrder::Newest => (Order::NewestFirst, "id < ?", i64::MAX, " ORDER BY id DESC LIMIT ?"),
            _ => (Order::OldestFirst, "id > ?", 0, " ORDER BY id LIMIT ?"),
        };
        if let Some(query) = criteria.index_query(index_order) {
            let session = index.session().await?;
            let Page { items, next_cursor } = session.find(&query, page).await?;
            session.finish().await;
            return Ok(Page { items: items.iter().map(|hit| Hit::of(hit.id)).collect(), next_cursor });
        }
        let select = Sql::new("SELECT id FROM sales_shop").and(after).bind(page.last.unwrap_or(start));
        let select = criteria.push_conditions(select).push(order_by).bind(page.rows_to_fetch());
        let permit = self.search_limiter.acquire().await?;
        let ids: Vec<i64> = self.platform.db.all(select).await?;
        permit.release_paced().await;
        Ok(page.page(ids.into_iter().map(Hit::of).collect(), Hit::cursor))
    }

    async fn find_in_rating_order(
        &self,
        index: &Index,
        criteria: &Criteria,
        page: &PageRequest,
    ) -> Result<Page<Hit>> {
        let db = &self.platform.db;
        let last = page.last_ranked()?;
        let count = page.rows_to_fetch();
        let rated = match criteria.index_query(Order::OldestFirst) {
            Some(query) => {
                let session = index.session().await?;
                let rated = by_rating::best_matching(db, &session, &query, criteria, last, count).await?;
                session.finish().await;
                rated
            }
            None => {
                let permit = self.search_limiter.acquire().await?;
                let rated = by_rating::best(db, criteria, last, count).await?;
                permit.release_paced().await;
                rated
            }
        };
        let hits = rated.into_iter().map(|(rank, id)| Hit { sort_key: Some(rank), ..Hit::of(id) });
        Ok(page.page(hits.collect(), Hit::cursor))
    }

    /// Lists the categories of visible shops, in the order of their code points.
    pub async fn list_categories(&self, query: PageQuery) -> Result<Page<Category>> {
        let page = query.check(MAX_LIMIT)?;
        let find = || self.find_categories(&page);
        match page.last {
            None => self.first_page(&self.category_pages, page.limit, &[Changed::Details], find).await,
            Some(_) => find().await,
        }
    }

    async fn find_categories(&self, page: &PageRequest) -> Result<Page<Category>> {
        let sql = Sql::new("SELECT category, COUNT(*) FROM sales_shop")
            .and_compare(ShopDetails::CATEGORY, ">", page.last_key.clone())
            .and_eq(ShopDetails::STATUS, ShopStatus::Visible)
            .push(" GROUP BY category ORDER BY category LIMIT ?")
            .bind(page.rows_to_fetch());
        let permit = self.search_limiter.acquire().await?;
        let rows: Vec<(String, i64)> = self.platform.db.all(sql).await?;
        permit.release_paced().await;
        let categories = rows.into_iter().map(|(name, shops)| Category { name, shops }).collect();
        Ok(page.page(categories, |category| Cursor { id: 0, key: category.name.clone() }))
    }
}
