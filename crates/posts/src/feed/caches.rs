//! What feeds cache in this process.

use std::time::Duration;

use bytes::Bytes;
use jishi_kernel::PostId;
use jishi_kernel::page::Cursor;
use jishi_platform::cache::{Caches, Memo, Memoized};
use serde_json::value::RawValue;
use tokio::sync::OnceCell;

use crate::post::view::PostItem;

/// Besides the pinned ones.
pub const MAX_RANKED_POSTS: usize = 1_000;

pub struct FeedCaches {
    pub id_pages: Memo<PostIdPage>,
    pub rankings: Memo<Ranking>,
    pub first_pages: Memo<RenderedPage>,
}

impl FeedCaches {
    pub fn new(caches: &Caches) -> Self {
        Self { id_pages: caches.memo(), rankings: caches.memo(), first_pages: caches.memo() }
    }
}

/// One page of a list of posts.
#[derive(Clone, PartialEq)]
pub struct PostIdPage {
    pub ids: Vec<PostId>,
    pub next_cursor: Option<Cursor>,
}

impl Memoized for PostIdPage {
    const NAME: &'static str = "posts:page";

    fn bytes(&self) -> usize {
        size_of_val(&*self.ids)
    }
}

/// The posts of a feed in the hot order.
pub struct Ranking {
    pub ids: Vec<PostId>,
    /// The version of the lists that it was made from.
    pub list_version: u64,
    /// The ranking is stored when the first cursor refers to it.
    pub row_id: OnceCell<i64>,
}

impl Ranking {
    pub fn is_small(&self) -> bool {
        self.ids.len() < MAX_RANKED_POSTS
    }
}

impl Memoized for Ranking {
    const NAME: &'static str = "posts:ranking";

    fn bytes(&self) -> usize {
        size_of_val(&*self.ids)
    }

    fn lifetime(&self) -> Duration {
        Duration::from_secs(if self.is_small() { 2 } else { 30 })
    }
}

/// A first page as JSON, for a reader who likes none of its posts.
pub struct RenderedPage {
    pub id_page: PostIdPage,
    /// The count of changes to posts, counters and authors, before the page's parts were read.
    pub change_count: u64,
    pub items: Vec<(PostItem, Box<RawValue>)>,
    pub json: Bytes,
}

impl Memoized for RenderedPage {
    const NAME: &'static str = "posts:first_page";

    fn bytes(&self) -> usize {
        3 * self.json.len()
    }

    /// Short, because views raise a counter without an invalidation.
    fn lifetime(&self) -> Duration {
        Duration::from_millis(250)
    }
}
