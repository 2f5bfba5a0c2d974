//! Posts as callers see them.

use jishi_kernel::{MediaId, PostId, SectionId, Timestamp};
use jishi_media::{Focus, UploadView};
use serde::Serialize;
use utoipa::ToSchema;

use super::model::Pin;
use crate::authors::Author;
use crate::poll::view::PollView;
use crate::status::ContentStatus;

/// A post without its body.
#[serde_with::skip_serializing_none]
#[derive(Clone, Serialize, ToSchema)]
pub struct PostItem {
    pub id: PostId,
    /// After a merge, the section that shows it.
    pub section_id: SectionId,
    pub author: Author,
    pub title: String,
    /// Plain text, like the title.
    pub summary: String,
    pub cover: Option<PostCover>,
    pub media_count: i64,
    pub has_poll: bool,
    pub pin: Option<Pin>,
    /// In a feed: whether it is pinned in that one.
    pub pinned: bool,
    pub status: ContentStatus,
    pub like_count: i64,
    pub comment_count: i64,
    /// Approximate.
    pub view_count: i64,
    /// By the calling member.
    pub liked: bool,
    pub version: i64,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

#[serde_with::skip_serializing_none]
#[derive(Clone, Serialize, ToSchema)]
pub struct PostCover {
    /// The upload that it is cropped from.
    pub id: MediaId,
    /// A JPEG in the shape 4:3, up to 640 × 480.
    pub url: String,
    pub focus: Focus,
    /// Of the whole image, as shown.
    pub width: Option<i64>,
    pub height: Option<i64>,
    /// The whole image, as a JPEG within 480 × 480.
    pub thumbnail_url: String,
    /// The whole image, about 1,280 pixels on its longer side.
    pub medium_url: String,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, ToSchema)]
#[schema(as = Post)]
pub struct PostView {
    #[serde(flatten)]
    pub item: PostItem,
    /// Sanitised.
    pub body_html: String,
    pub media: Vec<UploadView>,
    pub poll: Option<PollView>,
}
