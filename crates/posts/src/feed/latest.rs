//! The pinned posts, then the rest from the newest down. A cursor names the last post served.

use jishi_kernel::page::PageRequest;
use jishi_kernel::{Id, PostId, Result, Timestamp};
use jishi_platform::db::Sql;

use super::caches::PostIdPage;
use super::filter::PostFilter;
use crate::Posts;

/// A pinned post's rank is the time at which it was pinned.
const UNPINNED_RANK: i64 = 0;

impl Posts {
    pub(super) async fn latest_ids(&self, filter: &PostFilter, page: &PageRequest) -> Result<PostIdPage> {
        let last = page.last_ranked()?;
        let cache = &self.feed_caches.id_pages;
        let list_version = self.list_versions.version_of(filter.cached_lists()).await?;
        let key = (filter.cache_key(), list_version, last, page.limit);
        let load = || async {
            let pinned = self.pinned_posts(filter).await?;
            let before = last.filter(|(rank, _)| *rank == UNPINNED_RANK).map(|(_, id)| id);
            let select = filter.push_newest(Sql::new(""), before, page.rows_to_fetch() + pinned.len() as i64);
            let newest_ids: Vec<PostId> = self.platform.db.all(select).await?;

            let pinned_keys = pinned
                .iter()
                .map(|post| (post.pinned_at.map_or(UNPINNED_RANK, Timestamp::as_millis), post.id.get()));
            let other_keys = newest_ids
                .into_iter()
                .filter(|id| pinned.iter().all(|post| post.id != *id))
                .map(|id| (UNPINNED_RANK, id.get()));
            let sort_keys = pinned_keys.chain(other_keys).filter(|key| last.is_none_or(|last| *key < last));
            let page = page.page(sort_keys.collect(), |key| *key);
            Ok(PostIdPage {
                ids: page.items.iter().map(|(_, id)| PostId::new(*id)).collect(),
                next_cursor: page.next_cursor,
            })
        };
        Ok(PostIdPage::clone(&*cache.get(cache.id_of(key), load).await?))
    }
}
