//! A draft as its author sees it.

use jishi_kernel::{DraftId, SectionId, Timestamp};
use jishi_media::{Focus, UploadView};
use serde::Serialize;
use utoipa::ToSchema;

use crate::poll::model::Poll;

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
    pub version: i64,
    /// Seven days after the last save.
    pub expires_at: Timestamp,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}
