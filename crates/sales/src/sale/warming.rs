//! Loads a sale and its shop into each instance just before the crowd asks for them.

use std::time::Duration;

use futures_util::future::try_join_all;
use jishi_kernel::{Id, Result};
use jishi_platform::Platform;
use jishi_platform::db::Sql;
use jishi_platform::tasks::Chore;

use super::Sale;
use crate::Shop;

/// Half of an entry's life in the process, so that it outlasts the start.
const WARMED_BEFORE_START: Duration = Duration::from_secs(30);

pub fn keep_warm(platform: &Platform) {
    platform.tasks.repeat(Warming(platform.clone()));
}

struct Warming(Platform);

impl Chore for Warming {
    const NAME: &'static str = "warming the cache for sales that are about to start";
    const PAUSE: Duration = Duration::from_secs(2);

    async fn step(&mut self) -> Result<()> {
        let (platform, now) = (&self.0, self.0.clock.now());
        let starting = Sql::new("SELECT id, shop_id FROM sales_sale WHERE starts_at > ? AND starts_at <= ?");
        let starting: Vec<(i64, i64)> =
            platform.db.all(starting.bind(now).bind(now + WARMED_BEFORE_START)).await?;
        let (sales, shops) = (platform.caches.of::<Sale>(), platform.caches.of::<Shop>());
        try_join_all(starting.iter().map(|(id, _)| sales.get(Id::new(*id)))).await?;
        try_join_all(starting.iter().map(|(_, shop_id)| shops.get(Id::new(*shop_id)))).await.map(drop)
    }
}
