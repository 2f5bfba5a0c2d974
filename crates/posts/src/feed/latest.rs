//! The pinned posts, then the rest from the newest down. A cursor names the last post served.

use jishi_kernel::page::PageRequest;
use jishi_kernel::{Id, PostId, Result, Timestamp};
use jishi_platform::db::Sql;

use super::{Listed, Scope};
use crate::Posts;

/// A pinned post's rank is when it was pinned.
const UNPINNED: i64 = 0;

impl Posts {
    pub(super) async fn latest(&self, scope: &Scope, page: &PageRequest) -> Result<Listed> {
        let (last, pages) = (page.last_ranked()?, &self.feeds.pages);
        let key = (scope.key(), self.lists.version_of(scope.lists()).await?, last, page.limit);
        let load = || async {
            let pinned = self.pinned_in(scope).await?;
            let before = last.filter(|(rank, _)| *rank == UNPINNED).map(|(_, id)| id);
            let newest = scope.push_newest(Sql::new(""), before, page.rows_to_fetch() + pinned.len() as i64);
            let newest: Vec<i64> = self.platform.db.all(newest).await?;

            let first = pinned
                .iter()
                .map(|post| (post.pinned_at.map_or(UNPINNED, Timestamp::as_millis), post.id.get()));
            let rest = newest
                .into_iter()
                .filter(|id| pinned.iter().all(|post| post.id.get() != *id))
                .map(|id| (UNPINNED, id));
            let places = first.chain(rest).filter(|place| last.is_none_or(|last| *place < last));
            let page = page.page(places.collect(), |place| *place);
            Ok(Listed {
                ids: page.items.iter().map(|(_, id)| PostId::new(*id)).collect(),
                next_cursor: page.next_cursor,
            })
        };
        Ok(Listed::clone(&*pages.get(pages.id_of(key), load).await?))
    }
}
