//! Finding shops: by category, by words in the name, and by distance. An index gives ids; the cache, shops.

use std::time::Duration;

use jishi_kernel::input::{Field, Invalid, Problems, digits_within};
use jishi_kernel::page::{Cursor, MAX_LIMIT, Page, PageQuery, PageRequest, STAFF_MAX_LIMIT};
use jishi_kernel::{Caller, Id, Permission, Result, text};
use jishi_platform::db::{Database, Sql};
use jishi_platform::fair::Turns;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::place::{Degrees, Place};
use super::{Shop, ShopStatus, patch, terms};
use crate::Sales;

const DEFAULT_RADIUS_METERS: i64 = 5_000;
const MAX_RADIUS_METERS: i64 = 100_000;
const MAX_WORDS: usize = 8;
/// Few enough that searches leave the database's connections and a core to the rest.
const SEARCHES_AT_ONCE: usize = 2;
const WAIT_FOR_TURN: Duration = Duration::from_secs(2);

pub fn search_turns() -> Turns {
    Turns::new("searches for shops", SEARCHES_AT_ONCE, WAIT_FOR_TURN)
}

#[derive(Debug, Default, Deserialize, IntoParams)]
#[serde(default)]
#[into_params(parameter_in = Query)]
pub struct ShopQuery {
    #[param(value_type = Option<String>)]
    category: Field<String>,
    /// Up to eight words that the name must all contain.
    #[param(value_type = Option<String>, max_length = 128)]
    q: Field<String>,
    /// With `longitude`: only shops near this place, the nearest first.
    #[param(value_type = Option<f64>, minimum = -90, maximum = 90)]
    latitude: Field<Degrees>,
    #[param(value_type = Option<f64>, minimum = -180, maximum = 180)]
    longitude: Field<Degrees>,
    #[param(value_type = Option<i64>, minimum = 1, maximum = 100_000, default = 5000)]
    radius_meters: Field<String>,
    /// Only for operators.
    #[param(ignore, value_type = Object)]
    status: Field<ShopStatus>,
    #[serde(flatten)]
    #[param(ignore, value_type = Object)]
    page: PageQuery,
}

#[derive(Serialize, ToSchema)]
pub struct FoundShop {
    #[serde(flatten)]
    pub shop: Shop,
    /// If the query named a place.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub distance_meters: Option<i64>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = ShopCategory)]
pub struct Category {
    pub name: String,
    /// How many visible shops it has.
    pub shops: i64,
}

pub(super) struct Filter {
    pub category: Option<String>,
    /// As keys, like the names that must contain them.
    pub words: Vec<String>,
    pub status: Option<ShopStatus>,
}

struct Search {
    filter: Filter,
    /// With the radius.
    near: Option<(Place, i64)>,
    page: PageRequest,
}

/// A shop's distance, if that was asked for, and its id.
type Hit = (Option<i64>, i64);

impl ShopQuery {
    fn check(self, max_limit: i64) -> Result<Search> {
        let mut problems = Problems::default();
        let [has_latitude, has_longitude] =
            [&self.latitude, &self.longitude].map(|field| !matches!(field, Field::Absent));
        patch::require_both(has_latitude, has_longitude, &mut problems);
        let latitude = problems.optional_with("latitude", self.latitude, Degrees::latitude);
        let longitude = problems.optional_with("longitude", self.longitude, Degrees::longitude);
        let radius = problems.optional_with("radius_meters", self.radius_meters, |text| match has_latitude {
            true => digits_within(1..=MAX_RADIUS_METERS)(text),
            false => Err(Invalid::new("not_applicable", "needs latitude and longitude")),
        });
        let filter = Filter {
            category: problems.optional_with("category", self.category, patch::category),
            words: problems.optional_with("q", self.q, words).unwrap_or_default(),
            status: problems.optional_with("status", self.status, Ok),
        };
        let search = Search {
            filter,
            near: latitude.zip(longitude).map(|(latitude, longitude)| {
                (Place { latitude, longitude }, radius.unwrap_or(DEFAULT_RADIUS_METERS))
            }),
            page: self.page.collect(max_limit, &mut problems),
        };
        problems.finish().map(|()| search)
    }
}

fn words(query: String) -> Result<Vec<String>, Invalid> {
    let query = text::paragraph(128)(query)?;
    let words: Vec<_> = query.split_whitespace().map(terms::key).filter(|word| !word.is_empty()).collect();
    let refusal = || Invalid::new("too_many", format!("must have at most {MAX_WORDS} words"));
    (words.len() <= MAX_WORDS).then_some(words).ok_or_else(refusal)
}

impl Search {
    fn narrow(&self, mut sql: Sql) -> Sql {
        if let Some(category) = &self.filter.category {
            sql = sql.push(" AND s.category = ?").bind(category.as_str());
        }
        if let Some(status) = self.filter.status {
            sql = sql.push(" AND s.status = ?").bind(status as i64);
        }
        self.filter
            .words
            .iter()
            .fold(sql, |sql, word| sql.push(" AND INSTR(s.name_key, ?) > 0").bind(word.as_str()))
    }

    async fn by_id(&self, db: &Database) -> Result<Vec<Hit>> {
        let last = self.page.last.unwrap_or(0);
        let sql = match terms::rarest(db, &self.filter.words).await? {
            None => self
                .narrow(Sql::new("SELECT s.id FROM sales_shop AS s WHERE s.id > ?").bind(last))
                .push(" ORDER BY s.id"),
            Some(term) => {
                let holders = Sql::new(
                    "SELECT s.id FROM sales_shop_term AS t JOIN sales_shop AS s ON s.id = t.shop_id \
                     WHERE t.term = ? AND t.shop_id > ?",
                );
                self.narrow(holders.bind(term).bind(last)).push(" ORDER BY t.shop_id")
            }
        };
        let ids: Vec<i64> = db.all(sql.push(" LIMIT ?").bind(self.page.rows_to_fetch())).await?;
        Ok(ids.into_iter().map(|id| (None, id)).collect())
    }
}

impl Sales {
    pub async fn find_shops(&self, mut query: ShopQuery) -> Result<Page<FoundShop>> {
        query.status = match query.status {
            Field::Absent => Field::Set(ShopStatus::Visible),
            _ => Field::Bad(jishi_kernel::errors::unknown_field()),
        };
        self.run_search(query.check(MAX_LIMIT)?).await
    }

    pub async fn find_shops_even_if_hidden(
        &self,
        caller: &Caller,
        query: ShopQuery,
    ) -> Result<Page<FoundShop>> {
        caller.require(Permission::ReadOrders)?;
        self.run_search(query.check(STAFF_MAX_LIMIT)?).await
    }

    async fn run_search(&self, search: Search) -> Result<Page<FoundShop>> {
        let turn = self.search_turns.take().await?;
        let hits: Vec<Hit> = match search.near {
            Some((centre, radius)) => {
                let after = search.page.last_ranked()?;
                let count = search.page.rows_to_fetch() as usize;
                let nearest = self.nearest_shops(centre, radius, &search.filter, after, count).await?;
                nearest.into_iter().map(|(meters, id)| (Some(meters), id)).collect()
            }
            None => search.by_id(&self.platform.db).await?,
        };
        drop(turn);
        let cursor = |&(meters, id): &Hit| meters.map_or(Cursor::from(id), |meters| (meters, id).into());
        let Page { items: hits, next_cursor } = search.page.page(hits, cursor);
        let shops = self.shops.get_many(&Vec::from_iter(hits.iter().map(|(_, id)| Id::new(*id)))).await?;
        let found = shops.into_iter().zip(hits).filter_map(|(shop, (distance_meters, _))| {
            Some(FoundShop { shop: Shop::clone(&*shop?), distance_meters })
        });
        Ok(Page { items: found.collect(), next_cursor })
    }

    /// Those that a visible shop has, in the order of their code points.
    pub async fn list_categories(&self, query: PageQuery) -> Result<Page<Category>> {
        let page = query.check(MAX_LIMIT)?;
        let sql = Sql::new(
            "SELECT category, COUNT(*) FROM sales_shop WHERE category > ? AND status = ? \
             GROUP BY category ORDER BY category LIMIT ?",
        );
        let sql =
            sql.bind(page.last_key.as_str()).bind(ShopStatus::Visible as i64).bind(page.rows_to_fetch());
        let _turn = self.search_turns.take().await?;
        let rows: Vec<(String, i64)> = self.platform.db.all(sql).await?;
        let categories = rows.into_iter().map(|(name, shops)| Category { name, shops }).collect();
        Ok(page.page(categories, |category| Cursor { id: 0, key: category.name.clone() }))
    }
}
