//! The list of the busiest topics. It is counted from their newest posts, so no counter is stored.

use std::sync::Arc;
use std::time::Duration;

use jishi_kernel::page::{MAX_LIMIT, Page, PageQuery};
use jishi_kernel::{Id, PostId, Result, boxed};
use jishi_platform::db::Columns;

use super::ranking::{MAX_USES, Topic, TopicRanking};
use super::store::TopicPostRow;
use crate::Posts;
use crate::list_versions::CachedList;
use crate::section::tree::SectionTree;

const MAX_AGE: Duration = Duration::from_secs(30 * 24 * 3600);
const MAX_USES_OF_SMALL_RANKING: usize = 1_000;

#[boxed]
impl Posts {
    pub async fn busiest_topics(&self, query: PageQuery) -> Result<Page<Topic>> {
        let page = query.check(MAX_LIMIT)?;
        let last = page.last_ranked()?;
        let ranking = self.topic_ranking().await?;
        let later = ranking.topics.iter().filter(|topic| last.is_none_or(|last| topic.sort_key() < last));
        Ok(page.page(later.cloned().collect(), Topic::sort_key))
    }

    /// A post that leaves gives a new ranking at once. So does a new post, if the ranking is small.
    async fn topic_ranking(&self) -> Result<Arc<TopicRanking>> {
        let cache = &self.feed_caches.topic_rankings;
        let sections = self.sections().await?;
        let list_version = self.list_versions.version_of([CachedList::TopicPosts]).await?;
        let key = (sections.version, self.list_versions.version_of([CachedList::RemovedTopicPosts]).await?);
        let rank = || self.rank_topics(&sections, list_version);
        let ranking = cache.get(cache.id_of(key), rank).await?;
        if ranking.list_version == list_version || !ranking.is_small {
            return Ok(ranking);
        }
        cache.get(cache.id_of((key, list_version)), rank).await
    }

    async fn rank_topics(&self, sections: &SectionTree, list_version: u64) -> Result<TopicRanking> {
        let newest = TopicPostRow::select_from("posts_topic_post /*! FORCE INDEX (idx_post) */")
            .and_compare(TopicPostRow::POST_ID, ">", PostId::new(0))
            .push(" ORDER BY post_id DESC LIMIT ?")
            .bind(MAX_USES);
        let rows: Vec<TopicPostRow> = self.platform.db.all(newest).await?;
        let since = self.platform.clock.now() - MAX_AGE;
        let counts = |row: &&TopicPostRow| {
            row.created_at >= since && sections.resolve_visible(row.section_id).is_some()
        };
        let uses = Vec::from_iter(rows.iter().filter(counts));
        Ok(TopicRanking::new(&uses, list_version, rows.len() <= MAX_USES_OF_SMALL_RANKING))
    }
}
