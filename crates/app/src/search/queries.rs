//! The searches. Each domain runs its own, and gets from here the index and what only other domains know.

use std::sync::Arc;

use jishi_kernel::page::Page;
use jishi_kernel::{Caller, MemberId, Result, boxed};
use jishi_posts::search::{FoundPost, PostSearch};
use jishi_profiles::MemberStatus;
use jishi_profiles::search::{FoundMember, MemberSearch};
use jishi_sales::shop_search::MatchedShop;
use jishi_sales::{FoundShop, ShopQuery, VisibleShopQuery};

use crate::App;

#[boxed]
impl App {
    pub async fn search_posts(
        &self,
        viewer: Option<MemberId>,
        search: PostSearch,
    ) -> Result<Page<FoundPost>> {
        let blocked_ids = self.blocked_ids(viewer).await?;
        let page = self.posts.find_by_words(&self.search.index, viewer, &blocked_ids, search).await?;
        // An erased member's posts are removed one by one, after the erasure itself.
        let author_ids = Vec::from_iter(page.items.iter().map(|found| found.post.author.id));
        let authors = self.profiles.find_many(&author_ids).await?;
        let not_erased = page.items.into_iter().zip(authors).filter(|(_, author)| {
            author.as_ref().is_none_or(|author| author.fields.status != MemberStatus::Erased)
        });
        Ok(Page { items: not_erased.map(|(found, _)| found).collect(), next_cursor: page.next_cursor })
    }

    pub async fn search_members(&self, caller: &Caller, search: MemberSearch) -> Result<Page<FoundMember>> {
        let blocked_ids = self.blocked_ids(caller.member().ok()).await?;
        self.profiles.find_by_nickname(&self.search.index, caller, &blocked_ids, search).await
    }

    pub async fn find_shops(&self, query: VisibleShopQuery) -> Result<Page<MatchedShop>> {
        self.sales.search_visible_shops(&self.search.index, query).await
    }

    pub async fn find_shops_even_if_hidden(
        &self,
        caller: &Caller,
        query: ShopQuery,
    ) -> Result<Page<FoundShop>> {
        self.sales.search_shops_even_if_hidden(&self.search.index, caller, query).await
    }

    /// In rising order.
    async fn blocked_ids(&self, viewer: Option<MemberId>) -> Result<Arc<[MemberId]>> {
        match viewer {
            Some(id) => self.social.blocked_by(id).await,
            None => Ok(Arc::default()),
        }
    }
}
