//! What members and operators send about comments.

use jishi_kernel::input::{Field, Request, Required, Unknown};
use jishi_kernel::page::PageQuery;
use jishi_kernel::{CommentId, MemberId, PostId, field_type, text};
use serde_json::json;

use crate::status::ContentStatus;

const MAX_COMMENT_CHARS: usize = 1000;

field_type! {
    /// It may span lines, but must not be blank.
    pub struct CommentText: String,
    check = |value| text::paragraph(MAX_COMMENT_CHARS)(value).and_then(text::not_blank),
    schema = json!({"type": "string", "minLength": 1, "maxLength": MAX_COMMENT_CHARS}),
}

#[derive(Debug, Request)]
pub struct NewComment {
    /// Plain text.
    #[request(example = "我也去过 👍")]
    pub(super) text: Required<CommentText>,
    /// The comment that this answers. An answer to a reply goes under the same comment as that reply.
    pub(super) parent_id: Field<CommentId>,
    pub(super) unknown: Unknown,
}

#[derive(Debug, Request)]
pub struct CommentModeration {
    /// `hidden` or `visible`. Its replies are hidden and shown with it, and hiding upholds its open reports.
    #[request(not_null)]
    pub(super) status: Field<ContentStatus>,
    pub(super) unknown: Unknown,
}

#[derive(Debug, Default, Request)]
#[request(query)]
pub struct CommentQuery {
    pub(super) post_id: Field<PostId>,
    pub(super) author_id: Field<MemberId>,
    #[request(flatten)]
    pub(super) page: PageQuery,
}
