//! Validating what a member writes. A new post, an edit and a draft share these rules.

use std::collections::HashSet;

use jishi_kernel::input::{Field, FieldType, Invalid, Problems};
use jishi_kernel::{Id, MediaId, MemberId, Result};
use jishi_media::{FocusPatch, Upload, without_keys};

use super::changes::{PostChanges, SaveMode};
use super::patch::{AttachmentsPatch, PostPatch};
use crate::body::clean::CleanBody;
use crate::body::limits::WORKERS;
use crate::{Posts, errors};

/// Reads a text that a post must have, and that a draft may leave empty.
fn read_text<T: FieldType<Value = String>>(
    mode: SaveMode,
    problems: &mut Problems,
    name: &str,
    field: Field<T>,
    rule: impl FnOnce(String) -> Result<String, Invalid>,
) -> Option<String> {
    match mode {
        SaveMode::Publish => problems.required_with(name, field.required(), rule),
        SaveMode::Edit => problems.replacement_with(name, field, rule),
        SaveMode::Draft => problems.clearable_with(name, field, rule).map(Option::unwrap_or_default),
    }
}

fn check_distinct(ids: Vec<MediaId>) -> Result<Vec<MediaId>, Invalid> {
    let is_distinct = HashSet::<_>::from_iter(&ids).len() == ids.len();
    is_distinct.then_some(ids).ok_or_else(errors::repeated_upload)
}

impl Posts {
    pub(crate) async fn validate_patch(
        &self,
        author_id: MemberId,
        patch: PostPatch,
        mode: SaveMode,
    ) -> Result<PostChanges> {
        self.save_throttle.take(author_id.get())?;
        let words = self.words.filter();
        let sections = self.sections().await?;
        let is_draft = mode == SaveMode::Draft;
        let mut problems = Problems::new(&patch.unknown);

        let resolve =
            |id| sections.resolve_visible(id).map(|section| section.id).ok_or_else(errors::unknown_section);
        let section_id = match mode {
            SaveMode::Publish => {
                problems.required_with("section_id", patch.section_id.required(), resolve).map(Some)
            }
            SaveMode::Edit => problems.replacement_with("section_id", patch.section_id, resolve).map(Some),
            // A draft is saved even if its section was hidden meanwhile, so that the author loses no text.
            SaveMode::Draft => problems.clearable("section_id", patch.section_id),
        };
        let title = match patch.title {
            Field::Set(title) if is_draft && title.trim().is_empty() => Some(String::new()),
            title => {
                read_text(mode, &mut problems, "title", title, |title| words.check(&title).map(|()| title))
            }
        };
        let AttachmentsPatch { media_ids, cover_focus, poll } = patch.attachments;
        let cover_focus = FocusPatch::read(cover_focus, &mut problems);
        let poll =
            problems.clearable("poll", poll).map(|poll| Some(poll?.0.check(is_draft, &words, &mut problems)));

        let mut body = None;
        if let Some(html) = read_text(mode, &mut problems, "body_html", patch.body_html, Ok) {
            let cleaned = WORKERS.run(move || CleanBody::new(&without_keys(&html), &words)).await?;
            body = problems.check("body_html", cleaned);
        }
        let image_ids = body.as_ref().map_or(&[][..], |body| &body.image_ids);
        self.find_own_uploads(author_id, image_ids, "body_html", &mut problems).await?;
        let mut media = None;
        if let Some(ids) = problems.clearable_with("media_ids", media_ids, check_distinct) {
            let ids = ids.unwrap_or_default();
            media = Some(self.find_own_uploads(author_id, &ids, "media_ids", &mut problems).await?);
        }
        problems.finish()?;
        Ok(PostChanges { section_id, title, body, media, cover_focus, poll })
    }

    /// Another member's upload is refused in the same words as one that does not exist.
    pub(super) async fn find_own_uploads(
        &self,
        owner_id: MemberId,
        ids: &[MediaId],
        field: &str,
        problems: &mut Problems,
    ) -> Result<Vec<Upload>> {
        let own = self.media.own(owner_id, ids).await?;
        if let Some(id) = ids.iter().find(|id| own.iter().all(|upload| upload.id != **id)) {
            problems.add(field, errors::unknown_upload(*id));
        }
        Ok(own)
    }
}
