//! The first page of the site or a section, which nearly every reader asks for, is rendered once for them all.

use std::borrow::Cow;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use jishi_kernel::page::Page;
use jishi_kernel::{Error, MemberId, PostId, Result};
use jishi_platform::cache::Memoized;
use serde_json::value::{RawValue, to_raw_value};

use super::{Listed, Scope, to_json};
use crate::{PostItem, Posts};

/// As a reader sees it who likes none of its posts.
pub struct Rendered {
    listed: Listed,
    /// [`Posts::changes`] before its parts were read.
    changes: u64,
    items: Vec<(PostItem, Box<RawValue>)>,
    json: Bytes,
}

impl Memoized for Rendered {
    const NAME: &'static str = "posts:first_page";

    fn bytes(&self) -> usize {
        3 * self.json.len()
    }

    /// Views raise a count without an invalidation.
    fn lifetime(&self) -> Duration {
        Duration::from_millis(250)
    }
}

impl Rendered {
    fn liking(&self, liked: &[PostId]) -> Result<Bytes> {
        if liked.is_empty() {
            return Ok(self.json.clone());
        }
        let mut items = Vec::with_capacity(self.items.len());
        for (item, json) in &self.items {
            items.push(match liked.contains(&item.id) {
                true => Cow::Owned(raw(&item.clone().liked())?),
                false => Cow::Borrowed(&**json),
            });
        }
        to_json(&Page { items, next_cursor: self.listed.next_cursor.clone() })
    }
}

fn raw(item: &PostItem) -> Result<Box<RawValue>> {
    to_raw_value(item).map_err(Error::internal)
}

impl Posts {
    /// `id` names the feed and the length of its page.
    pub(super) async fn first_page(
        &self,
        id: i64,
        listed: Listed,
        scope: &Scope,
        viewer: Option<MemberId>,
    ) -> Result<Bytes> {
        let (changes, pages) = (self.changes(), &self.feeds.first_pages);
        let render = || Box::pin(self.render(listed.clone(), scope));
        let mut page = pages.get(id, render).await?;
        if page.changes < changes || page.listed != listed {
            pages.forget(id);
            page = Arc::new(render().await?);
        }
        page.liking(&self.likes.among(viewer, &listed.ids).await?)
    }

    /// Rises with any change to a post, its counts or an author. Counting all is far cheaper than looking up sixty.
    fn changes(&self) -> u64 {
        self.cards.invalidations() + self.counts.invalidations() + self.authors.changes()
    }

    async fn render(&self, listed: Listed, scope: &Scope) -> Result<Rendered> {
        let changes = self.changes();
        let Page { items, next_cursor } = self.fill_feed(listed.clone(), scope, None).await?;
        let items: Vec<_> =
            items.into_iter().map(|item| raw(&item).map(|json| (item, json))).collect::<Result<_>>()?;
        let json = to_json(&Page { items: items.iter().map(|(_, json)| json).collect(), next_cursor })?;
        Ok(Rendered { listed, changes, items, json })
    }
}
