//! What a member sends to save a draft.

use jishi_kernel::SectionId;
use jishi_kernel::input::{Field, Nested, Request, Text, Unknown};

use super::view::DraftView;
use crate::post::patch::{AttachmentsPatch, MAX_TITLE_CHARS, PostPatch};

/// The fields of a post. In a draft, each can be left out or cleared.
#[derive(Debug, Request)]
pub struct DraftPatch {
    section_id: Field<SectionId>,
    /// One line. It may be empty.
    #[request(example = "护国寺的豆汁")]
    title: Field<Text<MAX_TITLE_CHARS>>,
    /// Up to 1,048,576 bytes. It is stored sanitised.
    #[request(example = "<p>一口难忘 😋</p>")]
    body_html: Field<String>,
    #[request(flatten)]
    attachments: AttachmentsPatch,
    unknown: Unknown,
}

/// Drafts and posts are validated by the same code.
impl From<DraftPatch> for PostPatch {
    fn from(draft: DraftPatch) -> Self {
        let title = match draft.title {
            Field::Absent => Field::Absent,
            Field::Null => Field::Null,
            Field::Set(title) => Field::Set(title),
            Field::Bad(invalid) => Field::Bad(invalid),
        };
        Self {
            section_id: draft.section_id,
            title,
            body_html: draft.body_html,
            attachments: draft.attachments,
            unknown: draft.unknown,
        }
    }
}

/// The request that publishes the draft.
impl From<DraftView> for PostPatch {
    fn from(draft: DraftView) -> Self {
        Self {
            section_id: draft.section_id.into(),
            title: Field::Set(draft.title),
            body_html: draft.body_html.into(),
            attachments: AttachmentsPatch {
                media_ids: Field::Set(draft.media.iter().map(|upload| upload.id).collect()),
                cover_focus: Field::Set(draft.cover_focus.into()),
                poll: draft.poll.map(|poll| Nested(poll.into())).into(),
            },
            unknown: Unknown::default(),
        }
    }
}
