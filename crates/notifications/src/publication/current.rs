//! The announcements and banners that are running or upcoming. Each read applies their schedules, so no job is needed.

use std::sync::Arc;

use jishi_kernel::input::Problems;
use jishi_kernel::page::{MAX_LIMIT, Page};
use jishi_kernel::{Id, Result, Timestamp, boxed};
use jishi_platform::cache::{Invalidation, Memoized};
use jishi_platform::db::Sql;

use super::announcement::Announcement;
use super::banner::{Banner, BannerQuery, DEFAULT_PLACEMENT, MAX_SORT_ORDER};
use super::model::Publication;
use crate::Notifications;

const CACHE_ID: i64 = 0;
/// Of one announcement or banner, roughly.
const TYPICAL_BYTES: usize = 2048;

pub struct Current {
    announcements: Vec<Announcement>,
    banners: Vec<Banner>,
}

impl Memoized for Current {
    const NAME: &'static str = "notifications:current";

    fn bytes(&self) -> usize {
        (self.announcements.len() + self.banners.len()) * TYPICAL_BYTES
    }
}

impl Current {
    pub fn invalidation() -> Invalidation {
        Invalidation::of_memo::<Self>(CACHE_ID)
    }

    /// Those that are running.
    pub fn announcements(
        &self,
        now: Timestamp,
        with_promotions: bool,
    ) -> impl Iterator<Item = &Announcement> {
        let running = self.announcements.iter().filter(move |each| each.schedule().is_running(now));
        running.filter(move |each| with_promotions || !each.details.is_promotion)
    }
}

pub fn select_current<P: Publication>(now: Timestamp) -> Sql {
    P::select().and("is_paused = 0 AND (ends_at IS NULL OR ends_at > ?)").bind(now)
}

#[boxed]
impl Notifications {
    pub(crate) async fn current(&self) -> Result<Arc<Current>> {
        let load = || async {
            let db = &self.platform.db;
            let now = self.platform.clock.now();
            Ok(Current {
                announcements: db.all(select_current::<Announcement>(now)).await?,
                banners: db.all(select_current::<Banner>(now)).await?,
            })
        };
        self.current_cache.get(CACHE_ID, load).await
    }

    /// The banners that run in one placement, by `sort_order` and then by id.
    pub async fn running_banners(&self, query: BannerQuery) -> Result<Page<Banner>> {
        let mut problems = Problems::default();
        let placement = problems.optional("placement", query.placement);
        let page = query.page.by_default(MAX_LIMIT).collect(MAX_LIMIT, &mut problems);
        problems.finish()?;
        let placement = placement.as_deref().unwrap_or(DEFAULT_PLACEMENT);
        let last = page.last_ranked()?;
        // A cursor's rank cannot be negative.
        let position = |banner: &Banner| (banner.details.sort_order + MAX_SORT_ORDER, banner.id.get());

        let current = self.current().await?;
        let now = self.platform.clock.now();
        let is_listed = |banner: &&Banner| {
            banner.schedule().is_running(now)
                && banner.details.placement == placement
                && Some(position(banner)) > last
        };
        let mut banners = Vec::from_iter(current.banners.iter().filter(is_listed).map(|each| each.at(now)));
        banners.sort_by_key(position);
        Ok(page.page(banners, position))
    }
}
