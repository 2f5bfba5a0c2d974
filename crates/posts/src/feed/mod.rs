//! Feeds. An order gives a page of ids, and the cache gives the posts.

mod first_page;
mod hot;
mod latest;
mod scope;

use bytes::Bytes;
use jishi_kernel::input::{Field, FromJson, Invalid, Problems, choice};
use jishi_kernel::page::{Cursor, MAX_LIMIT, Page, PageQuery};
use jishi_kernel::{Error, MemberId, PostId, Result, SectionId};
use jishi_platform::cache::{Caches, Memo, Memoized};
use serde::{Deserialize, Serialize};
use utoipa::IntoParams;

pub use self::scope::{Scope, author};
use crate::post::{Post, store};
use crate::{PostItem, Posts};

const USUAL_ITEM_BYTES: usize = 1024;

#[derive(Clone, Copy, Hash, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Order {
    Latest,
    Hot,
}

impl FromJson for Order {
    fn from_json(value: serde_json::Value) -> Result<Self, Invalid> {
        choice(value, "latest or hot")
    }
}

#[derive(Default, Deserialize, IntoParams)]
#[serde(default)]
#[into_params(parameter_in = Query)]
pub struct FeedQuery {
    /// Without it and `author_id`, the whole site.
    #[param(value_type = Option<String>)]
    section_id: Field<SectionId>,
    /// A member's id, or `me`.
    #[param(value_type = Option<String>)]
    author_id: Field<String>,
    #[param(value_type = Option<String>, pattern = "^(latest|hot)$", default = "latest")]
    order: Field<Order>,
    #[serde(flatten)]
    #[param(ignore, value_type = Object)]
    page: PageQuery,
}

/// One page of a list of posts.
#[derive(Clone, PartialEq)]
pub struct Listed {
    pub ids: Vec<PostId>,
    pub next_cursor: Option<Cursor>,
}

impl Memoized for Listed {
    const NAME: &'static str = "posts:page";

    fn bytes(&self) -> usize {
        size_of_val(&*self.ids)
    }
}

pub struct Feeds {
    pages: Memo<Listed>,
    rankings: Memo<hot::Ranking>,
    first_pages: Memo<first_page::Rendered>,
}

impl Feeds {
    pub fn new(caches: &Caches) -> Self {
        Self { pages: caches.memo(), rankings: caches.memo(), first_pages: caches.memo() }
    }
}

fn to_json(page: &Page<impl Serialize>) -> Result<Bytes> {
    let mut json = Vec::with_capacity(page.items.len() * USUAL_ITEM_BYTES);
    serde_json::to_writer(&mut json, page).map_err(Error::internal)?;
    Ok(json.into())
}

impl Posts {
    /// The JSON of a page of [`PostItem`]s.
    pub async fn feed(&self, viewer: Option<MemberId>, query: FeedQuery) -> Result<Bytes> {
        let mut problems = Problems::default();
        let section_id = problems.optional_with("section_id", query.section_id, Ok);
        let author_id = problems.optional_with("author_id", query.author_id, author(viewer));
        let order = problems.optional_with("order", query.order, Ok).unwrap_or(Order::Latest);
        let page = query.page.collect(MAX_LIMIT, &mut problems);
        problems.finish()?;

        // One state of the sections for the whole page, so that it never mixes those before and after a merge.
        let scope = Scope::public(self.sections().await?, section_id, author_id)?;
        let listed = match order {
            Order::Latest => self.latest(&scope, &page).await?,
            Order::Hot => self.hot(&scope, &page).await?,
        };
        if page.last.is_none() && author_id.is_none() {
            let id = self.feeds.first_pages.id_of((scope.key(), order, page.limit));
            return self.first_page(id, listed, &scope, viewer).await;
        }
        to_json(&Box::pin(self.fill_feed(listed, &scope, viewer)).await?)
    }

    async fn fill_feed(
        &self,
        listed: Listed,
        scope: &Scope,
        viewer: Option<MemberId>,
    ) -> Result<Page<PostItem>> {
        let mut page = self.fill(listed, scope, viewer).await?;
        page.items.iter_mut().for_each(|item| item.pinned = scope.honours(item.pin));
        Ok(page)
    }

    /// Leaves out what has left the list since its ids were read.
    pub(crate) async fn fill(
        &self,
        listed: Listed,
        scope: &Scope,
        viewer: Option<MemberId>,
    ) -> Result<Page<PostItem>> {
        let cards = self.cards.get_many(&listed.ids).await?;
        let posts: Vec<&Post> =
            cards.iter().flatten().map(|card| &***card).filter(|post| scope.holds(post)).collect();
        Ok(Page {
            items: self.items(&posts, &scope.sections, viewer).await?,
            next_cursor: listed.next_cursor,
        })
    }

    /// The last one pinned comes first.
    async fn pinned_in(&self, scope: &Scope) -> Result<Vec<Post>> {
        let mut pinned: Vec<Post> = self.platform.db.all(store::select_pinned()).await?;
        pinned.retain(|post| scope.holds(post) && scope.honours(post.pin));
        Ok(pinned)
    }
}
