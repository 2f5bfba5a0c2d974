//! A draft as its author sees it.

use jishi_kernel::extra::Extra;
use jishi_kernel::{DraftId, MemberId, SectionId, ShopId, Timestamp};
use jishi_media::{Focus, UploadView};
use serde::Serialize;
use utoipa::ToSchema;

use crate::poll::model::Poll;
use crate::post::view::PostShop;

#[serde_with::skip_serializing_none]
#[derive(Serialize, ToSchema)]
#[schema(as = Draft)]
pub struct DraftView {
    pub id: DraftId,
    pub section_id: Option<SectionId>,
    pub title: String,
    /// Sanitised. Left out in a list.
    pub body_html: Option<String>,
    pub media: Vec<UploadView>,
    pub cover_focus: Focus,
    pub poll: Option<Poll>,
    pub shop_id: Option<ShopId>,
    /// Left out while the shop is hidden.
    pub shop: Option<PostShop>,
    pub rating: Option<i64>,
    pub topics: Vec<String>,
    pub mention_ids: Vec<MemberId>,
    #[schema(value_type = Object)]
    pub extra: Extra,
    pub version: i64,
    /// Seven days after the last save.
    pub expires_at: Timestamp,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

impl DraftView {
    pub(super) fn body_bytes(&self) -> usize {
        self.body_html.as_ref().map_or(0, String::len)
    }
}
