//! What a member sends to publish or edit a post.

use jishi_kernel::input::{Field, List, Nested, Request, Text, Unknown};
use jishi_kernel::{MediaId, SectionId};
use jishi_media::FocusPatch;
use serde_json::json;
use sha2::{Digest, Sha256};

use super::details::DetailsPatch;
use crate::poll::patch::PollPatch;

pub const MAX_TITLE_CHARS: usize = 64;
pub const MAX_MEDIA: usize = 9;

/// A new post needs `section_id`, and `body_html` or `body_text`.
#[derive(Debug, Request)]
#[request(create = NewPost)]
pub struct PostPatch {
    #[request(required_on_create)]
    pub(crate) section_id: Field<SectionId>,
    /// One line. It may be empty.
    #[request(example = "护国寺的豆汁")]
    pub(crate) title: Field<Text<MAX_TITLE_CHARS>>,
    /// Up to 1,048,576 bytes. It is stored sanitised.
    #[request(not_null, example = "<p>一口难忘 😋</p>")]
    pub(crate) body_html: Field<String>,
    /// Plain text, instead of `body_html`. It is stored as paragraphs of HTML.
    #[request(not_null)]
    pub(crate) body_text: Field<String>,
    #[request(flatten)]
    pub(crate) attachments: AttachmentsPatch,
    #[request(flatten)]
    pub(crate) details: DetailsPatch,
    pub(crate) unknown: Unknown,
}

/// The fields that are optional in both a post and a draft.
#[derive(Debug, Request)]
pub struct AttachmentsPatch {
    /// Your own uploads, in order. The first image is the cover.
    pub media_ids: Field<List<MediaId, MAX_MEDIA>>,
    /// What the cover is cropped around. A new cover starts at the centre, and null goes back there.
    pub cover_focus: Field<FocusPatch>,
    /// After the first vote, only `closes_at` can change.
    pub poll: Field<Nested<PollPatch>>,
}

impl PostPatch {
    /// Tells a repeated request from a different one with the same idempotency key. Fingerprints are stored, so the
    /// same request must always give the same one.
    pub(super) fn fingerprint(&self) -> String {
        let AttachmentsPatch { media_ids, cover_focus, poll } = &self.attachments;
        let mut sent = vec![
            json!(self.section_id.given()),
            json!(self.title.given()),
            json!(self.body_html.given()),
            json!(media_ids.given().filter(|ids| !ids.is_empty())),
            json!(cover_focus.given()),
            json!(poll.given().map(|poll| poll.0.as_sent())),
        ];
        // Later fields are added only if they were sent.
        sent.extend(self.details.as_sent());
        sent.extend(self.body_text.given().map(|text| json!(text)));
        hex::encode(Sha256::digest(json!(sent).to_string()))
    }
}
