//! Nearly every reader asks for the first page of the site or a section, so it is rendered once for them all.

use std::borrow::Cow;
use std::sync::Arc;

use bytes::Bytes;
use jishi_kernel::page::Page;
use jishi_kernel::{Error, MemberId, PostId, Result};
use serde_json::value::{RawValue, to_raw_value};

use super::caches::{PostIdPage, RenderedPage};
use super::filter::PostFilter;
use super::json::to_json;
use crate::Posts;
use crate::post::view::PostItem;

fn to_raw_json(item: &PostItem) -> Result<Box<RawValue>> {
    to_raw_value(item).map_err(Error::internal)
}

/// Serialises again only the items that the reader likes.
fn json_with_likes(page: &RenderedPage, liked_ids: &[PostId]) -> Result<Bytes> {
    if liked_ids.is_empty() {
        return Ok(page.json.clone());
    }
    let mut items = Vec::with_capacity(page.items.len());
    for (item, json) in &page.items {
        items.push(match liked_ids.contains(&item.id) {
            true => Cow::Owned(to_raw_json(&PostItem { liked: true, ..item.clone() })?),
            false => Cow::Borrowed(&**json),
        });
    }
    to_json(&Page { items, next_cursor: page.id_page.next_cursor.clone() })
}

impl Posts {
    /// `cache_id` stands for the feed and the length of its page.
    pub(super) async fn first_page(
        &self,
        cache_id: i64,
        id_page: PostIdPage,
        filter: &PostFilter,
        viewer: Option<MemberId>,
    ) -> Result<Bytes> {
        let change_count = self.change_count();
        let cache = &self.feed_caches.first_pages;
        let render = || Box::pin(self.render_page(id_page.clone(), filter));
        let mut page = cache.get(cache_id, render).await?;
        if page.change_count < change_count || page.id_page != id_page {
            cache.forget(cache_id);
            page = Arc::new(render().await?);
        }
        json_with_likes(&page, &self.likes.filter_liked(viewer, &id_page.ids).await?)
    }

    /// Rises with any change to a post, its counters or an author. Comparing this one number is far cheaper than
    /// looking up the sixty cache entries of a page.
    fn change_count(&self) -> u64 {
        self.post_cache.invalidations() + self.counter_cache.invalidations() + self.authors.changes()
    }

    async fn render_page(&self, id_page: PostIdPage, filter: &PostFilter) -> Result<RenderedPage> {
        let change_count = self.change_count();
        let Page { items, next_cursor } = self.load_feed_items(id_page.clone(), filter, None).await?;
        let items: Vec<_> = items
            .into_iter()
            .map(|item| to_raw_json(&item).map(|json| (item, json)))
            .collect::<Result<_>>()?;
        let json = to_json(&Page { items: items.iter().map(|(_, json)| json).collect(), next_cursor })?;
        Ok(RenderedPage { id_page, change_count, items, json })
    }
}
