//! What a member sends to publish or edit a post.

use jishi_kernel::input::{Field, Line, List, Nested, Request, Unknown};
use jishi_kernel::{MediaId, SectionId};
use jishi_media::FocusPatch;
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::poll::patch::PollPatch;

pub const MAX_TITLE_CHARS: usize = 64;
pub const MAX_MEDIA: usize = 9;

/// A new post needs `section_id`, `title` and `body_html`.
#[derive(Debug, Request)]
#[request(create = NewPost)]
pub struct PostPatch {
    #[request(required_on_create)]
    pub(crate) section_id: Field<SectionId>,
    #[request(required_on_create, example = "护国寺的豆汁")]
    pub(crate) title: Field<Line<MAX_TITLE_CHARS>>,
    /// Up to 1,048,576 bytes. It is stored sanitised.
    #[request(required_on_create, example = "<p>一口难忘 😋</p>")]
    pub(crate) body_html: Field<String>,
    #[request(flatten)]
    pub(crate) attachments: AttachmentsPatch,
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
        let sent = json!([
            self.section_id.given(),
            self.title.given(),
            self.body_html.given(),
            media_ids.given().filter(|ids| !ids.is_empty()),
            cover_focus.given(),
            poll.given().map(|poll| poll.0.as_sent()),
        ]);
        Sha256::digest(sent.to_string()).iter().map(|byte| format!("{byte:02x}")).collect()
    }
}
