//! How many posts an author's feed has.

use jishi_kernel::{MemberId, Result, boxed};
use jishi_platform::db::Sql;

use super::caches::PostCount;
use super::filter::PostFilter;
use crate::Posts;

#[boxed]
impl Posts {
    /// It is counted in the index, and cached until the feed changes. So it follows hidden sections too.
    pub async fn count_public_posts_of(&self, author_id: MemberId) -> Result<i64> {
        let filter = PostFilter::public(self.sections().await?, None, Some(author_id))?;
        let list_version = self.list_versions.version_of(filter.cached_lists()).await?;
        let count = || async {
            let select = Sql::new("SELECT COUNT(*) FROM posts_post /*! USE INDEX (idx_author) */");
            Ok(PostCount(self.platform.db.one(filter.push_conditions(select)).await?.unwrap_or(0)))
        };
        let cache = &self.feed_caches.post_counts;
        Ok(cache.get(cache.id_of((filter.cache_key(), list_version)), count).await?.0)
    }
}
