//! Serving a page of a feed.

use bytes::Bytes;
use jishi_kernel::input::{Choice, Field, Problems, Request};
use jishi_kernel::page::{MAX_LIMIT, Page, PageQuery};
use jishi_kernel::{MemberId, Result, SectionId};
use serde::Serialize;
use strum::VariantArray;
use utoipa::ToSchema;

use super::caches::PostIdPage;
use super::filter::{PostFilter, parse_author_id};
use super::json::to_json;
use crate::Posts;
use crate::post::model::Post;
use crate::post::store;
use crate::post::view::PostItem;

#[derive(Clone, Copy, Debug, Hash, Serialize, ToSchema, Choice, VariantArray)]
#[serde(rename_all = "snake_case")]
enum FeedOrder {
    Latest,
    Hot,
}

#[derive(Debug, Default, Request)]
#[request(query)]
pub struct FeedQuery {
    /// Without it and `author_id`, the whole site.
    section_id: Field<SectionId>,
    /// A member's id, or `me`.
    author_id: Field<String>,
    #[request(default = FeedOrder::Latest)]
    order: Field<FeedOrder>,
    #[request(flatten)]
    page: PageQuery,
}

impl Posts {
    /// Returns the JSON of a page of [`PostItem`]s.
    pub async fn feed(&self, viewer: Option<MemberId>, query: FeedQuery) -> Result<Bytes> {
        let mut problems = Problems::default();
        let section_id = problems.optional("section_id", query.section_id);
        let author_id =
            problems.optional_with("author_id", query.author_id, |text| parse_author_id(text, viewer));
        let order = problems.optional("order", query.order).unwrap_or(FeedOrder::Latest);
        let page = query.page.collect(MAX_LIMIT, &mut problems);
        problems.finish()?;

        // The whole page uses one state of the sections, so it never mixes those before and after a merge.
        let filter = PostFilter::public(self.sections().await?, section_id, author_id)?;
        let id_page = match order {
            FeedOrder::Latest => self.latest_ids(&filter, &page).await?,
            FeedOrder::Hot => self.hot_ids(&filter, &page).await?,
        };
        if page.last.is_none() && author_id.is_none() {
            let cache_id = self.feed_caches.first_pages.id_of((filter.cache_key(), order, page.limit));
            return self.first_page(cache_id, id_page, &filter, viewer).await;
        }
        to_json(&Box::pin(self.load_feed_items(id_page, &filter, viewer)).await?)
    }

    /// Like [`Self::load_items`], and sets `pinned` for this feed.
    pub(super) async fn load_feed_items(
        &self,
        id_page: PostIdPage,
        filter: &PostFilter,
        viewer: Option<MemberId>,
    ) -> Result<Page<PostItem>> {
        let mut page = self.load_items(id_page, filter, viewer).await?;
        for item in &mut page.items {
            item.pinned = filter.applies_pin(item.pin);
        }
        Ok(page)
    }

    /// Leaves out a post that has stopped matching the filter since the ids were read.
    pub(crate) async fn load_items(
        &self,
        id_page: PostIdPage,
        filter: &PostFilter,
        viewer: Option<MemberId>,
    ) -> Result<Page<PostItem>> {
        let cached = self.post_cache.get_many(&id_page.ids).await?;
        let posts: Vec<&Post> =
            cached.iter().flatten().map(|post| &***post).filter(|post| filter.matches(post)).collect();
        let items = self.post_items(&posts, &filter.sections, viewer).await?;
        Ok(Page { items, next_cursor: id_page.next_cursor })
    }

    /// The post that was pinned last comes first.
    pub(super) async fn pinned_posts(&self, filter: &PostFilter) -> Result<Vec<Post>> {
        let mut pinned = store::find_pinned(&self.platform.db).await?;
        pinned.retain(|post| filter.matches(post) && filter.applies_pin(post.pin));
        Ok(pinned)
    }
}
