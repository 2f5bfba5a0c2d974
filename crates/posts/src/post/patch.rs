//! What a member writes: the same rules for a new post, an edit and a draft.

use std::collections::HashSet;

use jishi_kernel::input::{Field, Invalid, Nested, Problems, Unknown, at_most};
use jishi_kernel::{Id, MediaId, MemberId, Result, SectionId, text};
use jishi_media::{FocusPatch, Upload, without_keys};
use serde::Deserialize;
use serde_json::json;
use sha2::{Digest, Sha256};
use utoipa::ToSchema;

use super::Content;
use crate::Posts;
use crate::body::{Body, WORKERS};
use crate::poll::{Poll, PollChanges, PollPatch};
use crate::section::Sections;

const MAX_MEDIA: usize = 9;

/// A new post needs `section_id`, `title` and `body_html`. A draft needs nothing.
#[derive(Default, Deserialize, ToSchema)]
pub struct PostPatch {
    #[serde(default)]
    #[schema(value_type = Option<SectionId>)]
    pub(crate) section_id: Field<SectionId>,
    #[serde(default)]
    #[schema(value_type = Option<String>, max_length = 64, example = "护国寺的豆汁")]
    pub(crate) title: Field<String>,
    /// Up to 1,048,576 bytes. It is stored sanitised.
    #[serde(default)]
    #[schema(value_type = Option<String>, example = "<p>一口难忘 😋</p>")]
    pub(crate) body_html: Field<String>,
    /// Your own uploads, in order. The first image is the cover.
    #[serde(default)]
    #[schema(value_type = Option<Vec<MediaId>>, max_items = 9)]
    pub(crate) media_ids: Field<Vec<MediaId>>,
    /// What the cover is cropped around. A new cover starts at the centre, and null goes back there.
    #[serde(default)]
    #[schema(value_type = Option<FocusPatch>)]
    pub(crate) cover_focus: Field<FocusPatch>,
    /// After the first vote, only `closes_at` can change.
    #[serde(default)]
    #[schema(value_type = Option<PollPatch>)]
    pub(crate) poll: Field<Nested<PollPatch>>,
    #[serde(flatten)]
    #[schema(ignore, value_type = Object)]
    pub(crate) unknown: Unknown,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Publishing,
    Editing,
    Drafting,
}

/// A checked patch. `None` keeps what is there.
pub struct Changes {
    pub section_id: Option<Option<SectionId>>,
    pub title: Option<String>,
    pub body: Option<Body>,
    pub media: Option<Vec<Upload>>,
    pub cover_focus: FocusPatch,
    poll: Option<Option<PollChanges>>,
}

impl Changes {
    pub fn poll_from(&self, old: Option<Poll>) -> Result<Option<Poll>> {
        let Some(changes) = &self.poll else { return Ok(old) };
        changes.clone().map(|changes| changes.merge(old)).transpose()
    }
}

impl Purpose {
    /// For a text that a post must have, and a draft may leave empty.
    fn read<T: Default + jishi_kernel::input::FromJson>(
        self,
        problems: &mut Problems,
        name: &str,
        field: Field<T>,
    ) -> Option<T> {
        match self {
            Self::Publishing => problems.required_with(name, field, Ok),
            Self::Editing => problems.replacement_with(name, field, Ok),
            Self::Drafting => problems.clearable_with(name, field, Ok).map(Option::unwrap_or_default),
        }
    }
}

impl PostPatch {
    /// Tells a repeat from another request under the same key.
    pub(super) fn fingerprint(&self) -> String {
        let poll = self.poll.given().map(|poll| poll.0.as_sent());
        let (section_id, title, body) = (self.section_id.given(), self.title.given(), self.body_html.given());
        let media_ids = self.media_ids.given().filter(|ids| !ids.is_empty());
        let sent = json!([section_id, title, body, media_ids, self.cover_focus.given(), poll]);
        Sha256::digest(sent.to_string()).iter().map(|byte| format!("{byte:02x}")).collect()
    }
}

fn distinct(ids: Vec<MediaId>) -> Result<Vec<MediaId>, Invalid> {
    let ids = at_most(MAX_MEDIA)(ids)?;
    let is_distinct = HashSet::<_>::from_iter(&ids).len() == ids.len();
    is_distinct.then_some(ids).ok_or_else(|| Invalid::new("repeated", "must name each upload once"))
}

impl Posts {
    pub(crate) async fn check_patch(
        &self,
        author_id: MemberId,
        patch: PostPatch,
        purpose: Purpose,
    ) -> Result<Changes> {
        self.saves.take(author_id.get())?;
        let (words, sections, mut problems) =
            (self.words.filter(), self.sections().await?, Problems::new(&patch.unknown));
        let section = |id| {
            sections
                .showing(id)
                .map(|section| section.id)
                .ok_or_else(|| Invalid::new("not_found", "names no section"))
        };
        let section_id = match purpose {
            Purpose::Publishing => problems.required_with("section_id", patch.section_id, section).map(Some),
            Purpose::Editing => problems.replacement_with("section_id", patch.section_id, section).map(Some),
            // A section that was hidden meanwhile must not cost the author their text.
            Purpose::Drafting => problems.clearable_with("section_id", patch.section_id, Ok),
        };
        let title =
            patch.title.and_then(|title| match title.trim().is_empty() && purpose == Purpose::Drafting {
                true => Ok(String::new()),
                false => text::line(64)(title).and_then(|title| words.check(&title).map(|()| title)),
            });
        let title = purpose.read(&mut problems, "title", title);
        let cover_focus = FocusPatch::read(patch.cover_focus, &mut problems);
        let poll = problems
            .clearable_with("poll", patch.poll, Ok)
            .map(|poll| Some(poll?.0.check(purpose, &words, &mut problems)));

        let mut body = None;
        if let Some(html) = purpose.read(&mut problems, "body_html", patch.body_html) {
            body = problems
                .check("body_html", WORKERS.run(move || Body::clean(&without_keys(&html), &words)).await?);
        }
        self.own_uploads(
            author_id,
            body.as_ref().map_or(&[], |body| &body.images),
            "body_html",
            &mut problems,
        )
        .await?;
        let mut media = None;
        if let Some(ids) = problems.clearable_with("media_ids", patch.media_ids, distinct) {
            media = Some(
                self.own_uploads(author_id, &ids.unwrap_or_default(), "media_ids", &mut problems).await?,
            );
        }
        problems.finish().map(|()| Changes { section_id, title, body, media, cover_focus, poll })
    }

    /// Someone else's upload is refused in the same words as one that does not exist.
    pub(super) async fn own_uploads(
        &self,
        owner: MemberId,
        ids: &[MediaId],
        field: &str,
        problems: &mut Problems,
    ) -> Result<Vec<Upload>> {
        let own = self.media.own(owner, ids).await?;
        if let Some(id) = ids.iter().find(|id| own.iter().all(|upload| upload.id != **id)) {
            problems.add(field, Invalid::new("not_found", format!("{id} is no upload of yours")));
        }
        Ok(own)
    }
}

impl Content {
    /// Naming the section that a post shows in does not move it, so that undoing a merge still takes it back.
    pub(super) fn file_under(&mut self, section_id: SectionId, sections: &Sections) {
        if sections.current_id(self.post.section_id) != sections.current_id(section_id) {
            self.post.section_id = sections.current_id(section_id);
        }
    }

    pub(super) fn apply(&mut self, changes: &Changes, sections: &Sections) -> Result<()> {
        if let Some(Some(section_id)) = changes.section_id {
            let former = self.post.section_id;
            self.file_under(section_id, sections);
            // An operator pinned it where it was.
            self.post.pin.take_if(|_| self.post.section_id != former);
        }
        if let Some(title) = &changes.title {
            self.post.title.clone_from(title);
        }
        if let Some(body) = &changes.body {
            (self.body_html, self.post.summary) = (body.html.clone(), body.summary.clone());
        }
        if let Some(media) = &changes.media {
            self.set_media(media.clone());
        }
        self.set_poll(changes.poll_from(self.poll.clone())?);
        self.post.cover_focus = changes.cover_focus.merge(self.post.cover_focus);
        Ok(())
    }
}
