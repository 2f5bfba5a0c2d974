//! Finds the nearest shops, from strips of latitude that are kept in memory.
//!
//! A B-tree on latitude and longitude cannot give rows by distance, so the database would read a whole city for
//! a search from outside it. It can give a strip by one range, and an edit outdates only its shop's strip.

use std::collections::BinaryHeap;
use std::ops::RangeInclusive;
use std::time::Duration;

use jishi_kernel::Result;
use jishi_platform::cache::{Invalidation, Memoized};
use jishi_platform::db::{Database, FromRow, Row, Sql};

use super::place::{Degrees, Place};
use super::search::Filter;
use super::{Shop, ShopStatus};
use crate::Sales;

/// In millionths of a degree: about 1.1 km.
const STRIP_HEIGHT: i64 = 10_000;

/// A shop's distance in metres, and its id. Results are in this order.
pub(super) type Hit = (i64, i64);

/// What a search needs to know of a shop.
struct Spot {
    id: i64,
    place: Place,
    status: ShopStatus,
    category: Option<Box<str>>,
    name_key: Box<str>,
}

impl FromRow for Spot {
    fn from_row(row: &Row) -> Result<Self> {
        Ok(Self {
            id: row.get("id")?,
            place: Place {
                latitude: Degrees(row.get("latitude")?),
                longitude: Degrees(row.get("longitude")?),
            },
            status: row.variant("status", &ShopStatus::ALL, |status| status as i64)?,
            category: row.optional::<String>("category")?.map(Into::into),
            name_key: row.get::<String>("name_key")?.into(),
        })
    }
}

impl Spot {
    fn fits(&self, filter: &Filter) -> bool {
        filter.status.is_none_or(|status| status == self.status)
            && (filter.category.is_none() || filter.category.as_deref() == self.category.as_deref())
            && filter.words.iter().all(|word| self.name_key.contains(word.as_str()))
    }
}

/// The shops of one strip, from west to east.
pub struct Strip(Vec<Spot>);

impl Memoized for Strip {
    const NAME: &'static str = "sales:shop_strip";

    fn bytes(&self) -> usize {
        let text_bytes = |spot: &Spot| spot.name_key.len() + spot.category.as_deref().map_or(0, str::len);
        size_of_val(&*self.0) + self.0.iter().map(text_bytes).sum::<usize>()
    }

    fn lifetime(&self) -> Duration {
        Duration::from_secs(300)
    }
}

impl Strip {
    async fn load(db: &Database, number: i64) -> Result<Self> {
        let sql = Sql::new(
            "SELECT id, latitude, longitude, status, category, name_key FROM sales_shop \
             WHERE latitude >= ? AND latitude < ?",
        );
        let mut spots: Vec<Spot> =
            db.all(sql.bind(number * STRIP_HEIGHT).bind((number + 1) * STRIP_HEIGHT)).await?;
        spots.sort_unstable_by_key(|spot| spot.place.longitude.0);
        Ok(Self(spots))
    }

    fn within(&self, longitudes: &RangeInclusive<i64>) -> &[Spot] {
        let first = self.0.partition_point(|spot| spot.place.longitude.0 < *longitudes.start());
        let end = self.0.partition_point(|spot| spot.place.longitude.0 <= *longitudes.end());
        &self.0[first..end]
    }
}

fn strip_of(latitude: i64) -> i64 {
    latitude.div_euclid(STRIP_HEIGHT)
}

/// For a shop that has a place.
pub(super) fn outdating(shop: &Shop) -> Option<Invalidation> {
    shop.details.latitude.map(|latitude| Invalidation::of_memo::<Strip>(strip_of(latitude.0)))
}

/// The best hits so far.
struct Nearest {
    /// The worst is on top.
    hits: BinaryHeap<Hit>,
    count: usize,
    radius_meters: i64,
}

impl Nearest {
    /// No shop beyond this can be among the results.
    fn reach_meters(&self) -> i64 {
        self.hits.peek().filter(|_| self.hits.len() == self.count).map_or(self.radius_meters, |worst| worst.0)
    }

    fn offer(&mut self, hit: Hit) {
        if hit.0 <= self.reach_meters() {
            self.hits.push(hit);
        }
        if self.hits.len() > self.count {
            self.hits.pop();
        }
    }
}

impl Sales {
    /// The first `count` hits that follow `after`.
    pub(super) async fn nearest_shops(
        &self,
        centre: Place,
        radius_meters: i64,
        filter: &Filter,
        after: Option<Hit>,
        count: usize,
    ) -> Result<Vec<Hit>> {
        let mut nearest = Nearest { hits: BinaryHeap::new(), count, radius_meters };
        let strips_within =
            |latitudes: RangeInclusive<i64>| strip_of(*latitudes.start())..=strip_of(*latitudes.end());
        let [latitudes, _] = centre.surroundings(radius_meters);
        let mut numbers = Vec::from_iter(strips_within(latitudes));
        // The nearest strips first, so that the reach shrinks early and spares most of the others.
        numbers.sort_by_key(|number| number.abs_diff(strip_of(centre.latitude.0)));
        for number in numbers {
            let [latitudes, longitudes] = centre.surroundings(nearest.reach_meters());
            if !strips_within(latitudes).contains(&number) {
                continue;
            }
            let strip = self.strips.get(number, || Strip::load(&self.platform.db, number)).await?;
            for spot in strip.within(&longitudes).iter().filter(|spot| spot.fits(filter)) {
                let hit = (centre.meters_to(spot.place), spot.id);
                if Some(hit) > after {
                    nearest.offer(hit);
                }
            }
        }
        Ok(nearest.hits.into_sorted_vec())
    }
}
