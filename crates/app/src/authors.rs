//! What posts and comments need to know of members and shops.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use jishi_kernel::{Actor, MemberId, Result, ShopId, boxed};
use jishi_platform::cache::Sources;
use jishi_posts::rating::ShopRatings;
use jishi_posts::{Author, Authors};
use jishi_profiles::{Profile, Profiles};
use jishi_sales::{Sales, Shop};
use jishi_social::Social;

use crate::community::ratings::SalesRatings;
use crate::errors;
use crate::ip_regions::MemberRegions;

pub struct AuthorLookup {
    pub profiles: Arc<Profiles>,
    pub sales: Arc<Sales>,
    pub social: Arc<Social>,
    pub regions: Arc<MemberRegions>,
    pub writers_need_phone: bool,
}

#[boxed]
impl Authors for AuthorLookup {
    async fn find(&self, ids: &[MemberId]) -> Result<Vec<Author>> {
        let profiles = self.profiles.find_many(ids).await?;
        let authors = ids.iter().zip(&profiles).map(|(&id, profile)| {
            let fields = profile.as_ref().map(|profile| &profile.fields).filter(|fields| !fields.has_left);
            let nickname = fields.and_then(|fields| fields.nickname.clone());
            Author { id, nickname, avatar_url: fields.and_then(|fields| fields.avatar_url.clone()) }
        });
        Ok(authors.collect())
    }

    fn add_sources(&self, sources: &mut Sources, author_ids: &[MemberId], shop_ids: &[ShopId]) {
        sources.add_entities::<Profile>(author_ids.iter().copied());
        sources.add_entities::<Shop>(shop_ids.iter().copied());
    }

    async fn check_writer(&self, writer: &Actor) -> Result<Option<String>> {
        let member_id = writer.caller.member()?;
        if self.writers_need_phone {
            let profile = self.profiles.find_many(&[member_id]).await?.pop().flatten();
            if !profile.is_some_and(|profile| profile.fields.has_phone) {
                return Err(errors::phone_required());
            }
        }
        self.regions.record(member_id, writer.address).await
    }

    // Every signed-in read of a feed calls it, and `async` would box the future twice.
    fn blocked_by(&self, member_id: MemberId) -> BoxFuture<'_, Result<Arc<[MemberId]>>> {
        self.social.blocked_by(member_id)
    }

    async fn with_block(&self, member_id: MemberId, others: &[MemberId]) -> Result<Vec<MemberId>> {
        self.social.with_block(member_id, others).await
    }

    async fn shop_names(&self, ids: &[ShopId]) -> Result<Vec<Option<String>>> {
        self.sales.shop_names(ids).await
    }

    async fn has_redeemed_at(&self, member_id: MemberId, shop_id: ShopId) -> Result<bool> {
        self.sales.has_redeemed_at(member_id, shop_id).await
    }

    fn shop_ratings(&self) -> &dyn ShopRatings {
        &SalesRatings
    }
}
