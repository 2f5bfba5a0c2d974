//! Finds the nearest shops, from strips of latitude that are cached in memory.
//!
//! A B-tree on latitude and longitude cannot give rows by distance, so the database would read a whole city for
//! a search from outside it. It can give a strip by one range scan, and an edit invalidates only its shop's strip.

use std::collections::BinaryHeap;
use std::ops::RangeInclusive;
use std::time::Duration;

use jishi_kernel::page::PageRequest;
use jishi_kernel::{Id, Result, ShopId};
use jishi_platform::cache::{Invalidation, Memo, Memoized};
use jishi_platform::db::{Columns, Database, Table};

use super::geo::{Degrees, GeoPoint};
use super::model::{Shop, ShopStatus};
use super::query::{Circle, ShopFilter};
use super::store::ShopRow;

/// About 1.1 km.
const STRIP_HEIGHT_MICRODEGREES: i64 = 10_000;

/// A result of the search. Results are sorted by distance, and then by id.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Neighbour {
    pub distance_meters: i64,
    pub id: ShopId,
}

/// What a search needs to know of a shop.
#[derive(Columns)]
struct IndexedShop {
    id: ShopId,
    #[column(flatten)]
    point: GeoPoint,
    status: ShopStatus,
    category: Option<String>,
    name_key: String,
}

impl IndexedShop {
    fn matches(&self, filter: &ShopFilter) -> bool {
        filter.status.is_none_or(|status| status == self.status)
            && (filter.category.is_none() || filter.category == self.category)
            && filter.words.iter().all(|word| self.name_key.contains(word.as_str()))
    }
}

/// The shops of one strip, from west to east.
pub struct LatitudeStrip(Vec<IndexedShop>);

impl Memoized for LatitudeStrip {
    const NAME: &'static str = "sales:shop_strip";

    fn bytes(&self) -> usize {
        let text_bytes =
            |shop: &IndexedShop| shop.name_key.len() + shop.category.as_deref().map_or(0, str::len);
        size_of_val(&*self.0) + self.0.iter().map(text_bytes).sum::<usize>()
    }

    fn lifetime(&self) -> Duration {
        Duration::from_secs(300)
    }
}

impl LatitudeStrip {
    async fn load(db: &Database, number: i64) -> Result<Self> {
        let sql = IndexedShop::select_from(ShopRow::TABLE)
            .and_compare(GeoPoint::LATITUDE, ">=", Degrees(number * STRIP_HEIGHT_MICRODEGREES))
            .and_compare(GeoPoint::LATITUDE, "<", Degrees((number + 1) * STRIP_HEIGHT_MICRODEGREES));
        let mut shops: Vec<IndexedShop> = db.all(sql).await?;
        shops.sort_unstable_by_key(|shop| shop.point.longitude.0);
        Ok(Self(shops))
    }

    fn within(&self, longitudes: &RangeInclusive<i64>) -> &[IndexedShop] {
        let first = self.0.partition_point(|shop| shop.point.longitude.0 < *longitudes.start());
        let end = self.0.partition_point(|shop| shop.point.longitude.0 <= *longitudes.end());
        &self.0[first..end]
    }
}

fn strip_number(latitude: i64) -> i64 {
    latitude.div_euclid(STRIP_HEIGHT_MICRODEGREES)
}

fn strip_numbers(latitudes: &RangeInclusive<i64>) -> RangeInclusive<i64> {
    strip_number(*latitudes.start())..=strip_number(*latitudes.end())
}

/// Returns `None` for a shop without coordinates.
pub(super) fn strip_invalidation(shop: &Shop) -> Option<Invalidation> {
    shop.details.latitude.map(|latitude| Invalidation::of_memo::<LatitudeStrip>(strip_number(latitude.0)))
}

/// The nearest shops that were found so far.
struct TopNeighbours {
    /// The farthest is on top.
    heap: BinaryHeap<Neighbour>,
    capacity: usize,
    radius_meters: i64,
}

impl TopNeighbours {
    /// No shop beyond this distance can be among the results.
    fn max_distance_meters(&self) -> i64 {
        match self.heap.peek() {
            Some(farthest) if self.heap.len() == self.capacity => farthest.distance_meters,
            _ => self.radius_meters,
        }
    }

    fn offer(&mut self, neighbour: Neighbour) {
        if neighbour.distance_meters <= self.max_distance_meters() {
            self.heap.push(neighbour);
        }
        if self.heap.len() > self.capacity {
            self.heap.pop();
        }
    }
}

/// Returns the rows to fetch for `page`, the nearest first.
pub(super) async fn find_nearest(
    db: &Database,
    strips: &Memo<LatitudeStrip>,
    Circle { centre, radius_meters }: Circle,
    filter: &ShopFilter,
    page: &PageRequest,
) -> Result<Vec<Neighbour>> {
    let last_served =
        page.last_ranked()?.map(|(distance_meters, id)| Neighbour { distance_meters, id: ShopId::new(id) });
    let mut top =
        TopNeighbours { heap: BinaryHeap::new(), capacity: page.rows_to_fetch() as usize, radius_meters };
    let mut numbers = Vec::from_iter(strip_numbers(&centre.bounding_box(radius_meters).latitudes));
    // The nearest strips come first, so that the box shrinks early and most other strips are skipped.
    numbers.sort_by_key(|number| number.abs_diff(strip_number(centre.latitude.0)));
    for number in numbers {
        let bounds = centre.bounding_box(top.max_distance_meters());
        if !strip_numbers(&bounds.latitudes).contains(&number) {
            continue;
        }
        let strip = strips.get(number, || LatitudeStrip::load(db, number)).await?;
        for shop in strip.within(&bounds.longitudes).iter().filter(|shop| shop.matches(filter)) {
            let neighbour = Neighbour { distance_meters: centre.meters_to(shop.point), id: shop.id };
            if Some(neighbour) > last_served {
                top.offer(neighbour);
            }
        }
    }
    Ok(top.heap.into_sorted_vec())
}
