//! Serving a page of a feed.

use jishi_kernel::page::Page;
use jishi_kernel::{MemberId, Result, boxed};
use jishi_platform::cache::ReadyJson;

use super::caches::PostIdPage;
use super::filter::PostFilter;
use super::query::FeedRequest;
use super::reader::FeedReader;
use super::source::FeedSource;
use crate::Posts;
use crate::post::model::Post;
use crate::post::store;
use crate::post::view::PostItem;

#[boxed]
impl Posts {
    /// Returns the JSON of a page of [`PostItem`]s.
    pub async fn feed(&self, reader: &FeedReader<'_>, request: &FeedRequest) -> Result<ReadyJson> {
        match self.shared_first_page(reader, request).await? {
            Some(json) => Ok(json),
            // Boxed, so that a shared page does not pay for moving its large state.
            None => Box::pin(self.personal_page(reader, request)).await,
        }
    }

    async fn personal_page(&self, reader: &FeedReader<'_>, request: &FeedRequest) -> Result<ReadyJson> {
        let filter = self.filter_of(request).await?;
        if request.author_id.is_some_and(|id| reader.blocks(id)) {
            return ReadyJson::of(&Page::<PostItem> { items: Vec::new(), next_cursor: None });
        }
        let source = FeedSource { posts: self, request, filter: &filter, reader };
        let mut id_page = source.read(&request.page).await?;
        if request.is_following || reader.may_leave_out_posts() {
            id_page = source.keep_wanted(&id_page).await?;
        }
        ReadyJson::of(&self.load_feed_items(id_page, &filter, reader.member_id).await?)
    }

    /// A page of a feed as an anonymous reader gets it.
    pub async fn feed_items(&self, request: &FeedRequest) -> Result<Page<PostItem>> {
        let filter = self.filter_of(request).await?;
        let source = FeedSource { posts: self, request, filter: &filter, reader: &FeedReader::default() };
        self.load_feed_items(source.read(&request.page).await?, &filter, None).await
    }

    /// The whole page uses one state of the sections, so it never mixes those before and after a merge.
    pub(super) async fn filter_of(&self, request: &FeedRequest) -> Result<PostFilter> {
        let filter = PostFilter::public(self.sections().await?, request.section_id, request.author_id)?;
        Ok(match request.subject {
            Some(subject) => filter.about(subject).without_pins(),
            None if request.is_following => filter.without_pins(),
            None => filter,
        })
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
