//! What posts need to know of members and shops. Those are other domains, so `app` looks it up.

use std::sync::Arc;

use jishi_kernel::{Actor, MemberId, Result, ShopId, boxed};
use jishi_platform::cache::Sources;
use serde::Serialize;
use utoipa::ToSchema;

use crate::rating::shop_ratings::ShopRatings;

/// Of a member who has left, only the id.
#[serde_with::skip_serializing_none]
#[derive(Clone, Serialize, ToSchema)]
pub struct Author {
    pub id: MemberId,
    pub nickname: Option<String>,
    pub avatar_url: Option<String>,
}

#[boxed]
pub trait Authors: Send + Sync + 'static {
    /// Returns one author for each of `ids`, in that order.
    async fn find(&self, ids: &[MemberId]) -> Result<Vec<Author>>;

    /// Adds what [`Self::find`] and [`Self::shop_names`] read for these.
    fn add_sources(&self, sources: &mut Sources, author_ids: &[MemberId], shop_ids: &[ShopId]);

    /// Refuses a member who must first verify a phone. Returns the province of the writer's address, if that is known.
    /// Call it before the transaction.
    async fn check_writer(&self, writer: &Actor) -> Result<Option<String>>;

    /// Whom the member blocks, in ascending order.
    async fn blocked_by(&self, member_id: MemberId) -> Result<Arc<[MemberId]>>;

    /// Those of `others` who block the member, or whom the member blocks.
    async fn with_block(&self, member_id: MemberId, others: &[MemberId]) -> Result<Vec<MemberId>>;

    /// The name of each of the shops, in that order, or `None` for one that is missing or hidden.
    async fn shop_names(&self, ids: &[ShopId]) -> Result<Vec<Option<String>>>;

    async fn has_redeemed_at(&self, member_id: MemberId, shop_id: ShopId) -> Result<bool>;

    /// Where the stars of reviews are stored.
    fn shop_ratings(&self) -> &dyn ShopRatings;
}
