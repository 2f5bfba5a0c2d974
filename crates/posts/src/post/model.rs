//! A post, and the rules that need no I/O.

use jishi_kernel::input::Choice;
use jishi_kernel::{MediaId, MemberId, PostId, SectionId, Timestamp};
use jishi_media::{Focus, Upload};
use jishi_platform::db::{Column, Columns};
use serde::{Deserialize, Serialize};
use strum::VariantArray;
use utoipa::ToSchema;

use crate::poll::model::Poll;
use crate::section::tree::SectionTree;
use crate::status::ContentStatus;

/// A post without its body, media, poll and counters.
#[derive(Clone, PartialEq, Serialize, Deserialize, Columns)]
pub struct Post {
    pub id: PostId,
    pub author_id: MemberId,
    /// The section that it was put in, which may since have been merged into another.
    pub section_id: SectionId,
    pub title: String,
    pub summary: String,
    pub summary_override: Option<String>,
    pub cover_id: Option<MediaId>,
    #[column(flatten)]
    pub cover_focus: Focus,
    pub media_count: i64,
    pub has_poll: bool,
    pub pin: Option<Pin>,
    pub pinned_at: Option<Timestamp>,
    pub status: ContentStatus,
    pub version: i64,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

/// Where a post comes first: in the feeds of its section and its author, or in the site's as well.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema, Choice, Column, VariantArray)]
#[serde(rename_all = "snake_case")]
pub enum Pin {
    Section = 1,
    Site = 2,
}

impl Post {
    pub fn is_public(&self, sections: &SectionTree) -> bool {
        self.status == ContentStatus::Visible && sections.resolve_visible(self.section_id).is_some()
    }

    pub fn is_erased(&self) -> bool {
        self.title.is_empty()
    }

    pub fn effective_summary(&self) -> &String {
        self.summary_override.as_ref().unwrap_or(&self.summary)
    }

    pub fn audit_target(&self) -> String {
        format!("posts/{}", self.id)
    }

    /// Naming the section that already shows the post changes nothing, so undoing a merge still takes the post back.
    pub fn move_to(&mut self, section_id: SectionId, sections: &SectionTree) {
        if sections.resolve_id(self.section_id) != sections.resolve_id(section_id) {
            self.section_id = sections.resolve_id(section_id);
        }
    }
}

/// A post with its body, media and poll.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct FullPost {
    pub post: Post,
    pub body_html: String,
    pub media: Vec<Upload>,
    pub poll: Option<Poll>,
}

impl FullPost {
    /// With an empty body, no media and no poll.
    pub fn empty(post: Post) -> Self {
        Self { post, body_html: String::new(), media: Vec::new(), poll: None }
    }

    /// A focal point belongs to its image, so a new cover starts at the centre.
    pub fn set_media(&mut self, media: Vec<Upload>) {
        let cover_id = cover_id_of(&media);
        if cover_id != self.post.cover_id {
            self.post.cover_id = cover_id;
            self.post.cover_focus = Focus::CENTRE;
        }
        self.post.media_count = media.len() as i64;
        self.media = media;
    }

    pub fn set_poll(&mut self, poll: Option<Poll>) {
        self.post.has_poll = poll.is_some();
        self.poll = poll;
    }

    /// Keeps the text for operators to read. The uploads are no longer used, so a job deletes them later.
    pub fn delete(&mut self) {
        self.post.status = ContentStatus::Deleted;
        self.post.pin = None;
        self.set_media(Vec::new());
    }

    pub fn erase(&mut self) {
        self.delete();
        self.set_poll(None);
        self.post.title.clear();
        self.post.summary.clear();
        self.post.summary_override = None;
        self.body_html.clear();
    }
}

pub fn cover_id_of(media: &[Upload]) -> Option<MediaId> {
    media.iter().find(|upload| upload.is_image()).map(|upload| upload.id)
}

pub fn ids_of(media: &[Upload]) -> Vec<MediaId> {
    media.iter().map(|upload| upload.id).collect()
}
